import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useFeed } from "../hooks";
import type { Message, Session } from "../wire";
import { Markdown } from "./Markdown";
import { Empty, Problem } from "./parts";

export function Conversation({ shed, session }: { shed: string; session: Session }): JSX.Element {
  const { rows, epoch, error } = useFeed(shed, session.slug);
  const scroller = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  const stick = (): void => {
    if (atEnd.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  };
  useLayoutEffect(stick);
  return (
    <div
      class="scroll conversation"
      role="log"
      ref={scroller}
      onScroll={({ currentTarget: e }) => {
        atEnd.current = e.scrollHeight - e.scrollTop - e.clientHeight < 60;
      }}
    >
      {!rows && !error && <Empty>Loading…</Empty>}
      {rows?.length === 0 && <Empty>No messages yet.</Empty>}
      {(rows?.[0]?.seq ?? 1) > 1 && <p class="status">Earlier messages are not kept.</p>}
      {rows?.map((row) => (
        <Row key={`${epoch} ${row.seq}`} row={row} />
      ))}
      {session.activity === "working" && <p class="status working">Working…</p>}
      <Problem text={error} />
    </div>
  );
}

const decided = new Map([
  ["allow", "Allowed"],
  ["allow_always", "Allowed for this session"],
  ["deny", "Denied"],
]);

function Row({ row }: { row: Message }): JSX.Element | null {
  const text = String(row.text ?? "");
  const detail = String(row.tool?.detail ?? "");
  switch (row.type) {
    case "text":
      return (
        <div class={row.role === "user" ? "said user" : "said"} title={new Date(row.ts).toLocaleString()}>
          {row.role === "user" ? text : <Markdown text={text} />}
        </div>
      );
    case "reasoning":
      return <Folded label="Thought" text={text} prose />;
    case "tool_use":
      return <Folded label={String(row.tool?.name)} text={detail} />;
    case "tool_result":
      return <Folded label="Result" text={detail || "No output"} />;
    case "approval_request":
      if (row.approval?.status === "pending") return null; // the card has it
      return (
        <p class="status">{decided.get(row.approval?.decision ?? "") ?? "Withdrawn, or answered in the terminal"}</p>
      );
    default:
      return <p class="status">{text}</p>;
  }
}

function Folded({ label, text, prose }: { label: string; text: string; prose?: boolean }): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <details class={prose ? "folded prose" : "folded"} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>{label}</b> <span>{text.slice(0, 200)}</span>
      </summary>
      {open && (prose ? <Markdown text={text} /> : <Detail text={text} />)}
    </details>
  );
}

const maxColouredLines = 2000;

/** A command, an output or a patch, exactly as it is. */
export function Detail({ text }: { text: string }): JSX.Element {
  const lines = text.split(/(?<=\n)/);
  const isPatch = lines.length < maxColouredLines && lines.some((line) => line.startsWith("+"));
  const change = (line: string): string | undefined => ({ "+": "added", "-": "removed" })[line.charAt(0)];
  return <pre class="detail">{isPatch ? lines.map((line) => <span class={change(line)}>{line}</span>) : text}</pre>;
}
