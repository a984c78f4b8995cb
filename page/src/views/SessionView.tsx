import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { call, sessionPath } from "../api";
import { draftKey, setDraft } from "../drafts";
import { useAction } from "../hooks";
import { onward } from "../route";
import { featuresOf, nameOf } from "../session";
import { refresh } from "../store";
import type { Session, Shed } from "../wire";
import { Asks } from "./Asks";
import { Composer } from "./Composer";
import { Conversation } from "./Conversation";
import { Back, Badge, Icon, Problem } from "./parts";
import { Terminal } from "./Terminal";

interface Props {
  shed: Shed;
  session: Session;
}

export function SessionView({ shed, session }: Props): JSX.Element {
  const features = featuresOf(shed, session);
  const hasFeed = features.feed === "messages";
  const [wantsTerminal, setWantsTerminal] = useState(false);
  const terminal = wantsTerminal || !hasFeed;
  const path = sessionPath(shed.name, session.slug);
  const post = (route: string, body?: unknown): Promise<unknown> =>
    call("POST", `${path}/${route}`, body).finally(() => refresh(shed.name));
  const asking = session.activity === "needs_approval";
  const stoppable = features.interrupt && (asking || session.activity === "working");
  const interrupt = async (): Promise<void> => {
    await post("interrupt");
    // Some approvals outlast their turn and block the prompt, though most have gone with it.
    for (const { id } of session.pending_approvals ?? []) {
      await post(`approvals/${encodeURIComponent(id)}`, { decision: "deny" }).catch(() => {});
    }
  };

  return (
    <>
      <header class="bar">
        <Back />
        <div class="title">
          <h1>{nameOf(session)}</h1>
          <small title={session.workdir}>
            {[shed.name, session.kind, session.workdir].filter(Boolean).join(" · ")}
          </small>
        </div>
        {!hasFeed && <Badge session={session} />}
        <Kill shed={shed} session={session} />
      </header>
      {hasFeed && (
        <div class="tabs">
          <button type="button" aria-pressed={!terminal} onClick={() => setWantsTerminal(false)}>
            Conversation
          </button>
          <button type="button" aria-pressed={terminal} onClick={() => setWantsTerminal(true)}>
            Terminal
          </button>
          <Badge session={session} />
        </div>
      )}
      {shed.status !== "running" && (
        <p class="offline" role="status">
          {shed.name} is out of reach, so this may be out of date.
        </p>
      )}
      {terminal ? <Terminal path={path} asking={asking} /> : <Conversation shed={shed.name} session={session} />}
      <footer>
        {!terminal && <Asks session={session} post={post} openTerminal={() => setWantsTerminal(true)} />}
        {session.url?.startsWith("https://claude.ai/") && (
          <a class="button" href={session.url} target="_blank" rel="noreferrer">
            Open in Claude
          </a>
        )}
        {features.post_input && session.state !== "dead" && (
          <Composer draftKey={draftKey(shed.name, session)} post={post} interrupt={stoppable ? interrupt : undefined} />
        )}
      </footer>
    </>
  );
}

function Kill({ shed, session }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const action = useAction();
  const kill = async (): Promise<void> => {
    const go = onward();
    const query = new URLSearchParams({ id: session.id ?? "" });
    await call(
      "DELETE",
      `sheds/${encodeURIComponent(shed.name)}/sessions/${encodeURIComponent(session.slug)}?${query}`,
    );
    setDraft(draftKey(shed.name, session), "");
    refresh(shed.name);
    go("#all");
  };
  return (
    <>
      <button
        type="button"
        class="quiet square"
        aria-label="Kill session"
        title="Kill session"
        onClick={() => dialog.current?.showModal()}
      >
        <Icon name="trash" />
      </button>
      <dialog ref={dialog} aria-labelledby="kill-title">
        <h2 id="kill-title">Kill {nameOf(session)}?</h2>
        <p class="muted">This ends the agent on {shed.name} and all that it is running. Its files stay.</p>
        <Problem text={action.error} />
        <div class="choices">
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button type="button" class="danger" disabled={action.busy} onClick={() => action.run(kill)}>
            Kill
          </button>
        </div>
      </dialog>
    </>
  );
}
