import Anser from "anser";
import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { call, coalesce, explain, Refusal } from "../api";
import { readingTime, useAction } from "../hooks";
import type { Screen } from "../wire";
import { Empty, Problem } from "./parts";

const pollEvery = 600;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it is an escape code
const underlineKind = /(\x1b\[[\d;]*4):\d/g;
const arrows = ["Left", "Up", "Down", "Right"];

/** Buttons, as the hub's name for a key, a label, and what a screen reader says. */
const buttons = [
  ["Escape", "Esc", "Escape"],
  ["Tab", "Tab", "Tab"],
  ["BTab", "⇧Tab", "Shift Tab"],
  ["C-c", "^C", "Control C"],
  ["Left", "←", "Left"],
  ["Up", "↑", "Up"],
  ["Down", "↓", "Down"],
  ["Right", "→", "Right"],
  ["Space", "Space", "Space"],
  ["BSpace", "⌫", "Backspace"],
  ["Enter", "Enter", "Enter"],
] as const;

/** Tab is left to the browser, so that focus can move on. */
function keyOf({ key, ctrlKey, metaKey }: KeyboardEvent): string | undefined {
  const name = key.replace(/^Arrow/, "").replace("Backspace", "BSpace");
  return ctrlKey || metaKey || key === "Tab" ? undefined : buttons.find(([known]) => known === name)?.[0];
}

export function Terminal({ path, asking }: { path: string; asking: boolean }): JSX.Element {
  const [screen, setScreen] = useState<Screen>();
  const [trouble, setTrouble] = useState("");
  const action = useAction();
  /** Counts key presses, so that a read from before one does not replace its screen. */
  const presses = useRef(0);
  /** The screen's tag, and when it last changed other than by a step within a dialog. */
  const shown = useRef({ tag: "", since: 0 });
  const show = (fresh: Screen, stepped = false): void => {
    const { tag, since } = shown.current;
    shown.current = { tag: fresh.tag, since: stepped || !tag || tag === fresh.tag ? since : Date.now() };
    setScreen(fresh);
  };
  const read = useMemo(
    () =>
      coalesce(async () => {
        const began = presses.current;
        try {
          const fresh = await call<Screen>("GET", `${path}/screen`);
          if (began === presses.current) show(fresh);
          setTrouble("");
        } catch (error) {
          setTrouble(explain(error));
        }
      }),
    [path],
  );
  useEffect(() => {
    void read();
    const timer = setInterval(() => document.hidden || read(), pollEvery);
    return () => clearInterval(timer);
  }, [read]);

  // The tag ties the key to the screen that the person is looking at.
  const press = (key: string): void => {
    if (!screen || action.busy) return;
    void action.run(async () => {
      if (asking && !arrows.includes(key) && Date.now() - shown.current.since < readingTime) {
        throw new Refusal(409, "The screen has just changed, so the key was not pressed.");
      }
      const after = await call<Screen>("POST", `${path}/keys`, { keys: [key], tag: screen.tag });
      presses.current++;
      show(after, key !== "Enter");
    });
  };
  return (
    <div class="terminal">
      <div class="scroll">{screen ? <Frame styled={screen.styled} /> : !trouble && <Empty>Loading…</Empty>}</div>
      <Problem text={action.error || trouble} />
      <div class="keys">
        {buttons.map(([key, label, spoken]) => (
          <button key={key} type="button" aria-label={spoken} onClick={() => press(key)}>
            {label}
          </button>
        ))}
        <input
          aria-label="Press a key"
          placeholder="Key"
          autocapitalize="off"
          autocomplete="off"
          onInput={({ currentTarget: input }) => {
            const typed = [...input.value].at(-1);
            input.value = "";
            if (typed) press(typed === " " ? "Space" : typed);
          }}
          onKeyDown={(event) => {
            const key = keyOf(event);
            if (!key) return;
            event.preventDefault();
            if (!event.repeat) press(key);
          }}
        />
      </div>
    </div>
  );
}

function Frame({ styled }: { styled: string }): JSX.Element {
  const rgb = (colour: string | null): string | undefined => (colour ? `rgb(${colour})` : undefined);
  // The parser would print a kind of underline, such as 4:3 for a curly one.
  const runs = Anser.ansiToJson(styled.trimEnd().replace(underlineKind, "$1"), { remove_empty: true });
  return (
    <pre class="frame">
      {runs.map((run) => (
        <span class={run.decorations.join(" ")} style={{ color: rgb(run.fg), background: rgb(run.bg) }}>
          {run.content}
        </span>
      ))}
    </pre>
  );
}
