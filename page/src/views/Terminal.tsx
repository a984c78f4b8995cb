import Anser from "anser";
import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { call, coalesce, explain } from "../api";
import { useAction } from "../hooks";
import type { Screen } from "../wire";
import { Empty, Problem } from "./parts";

const pollEvery = 600;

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

export function Terminal({ path }: { path: string }): JSX.Element {
  const [screen, setScreen] = useState<Screen>();
  const [trouble, setTrouble] = useState("");
  const action = useAction();
  /** Counts key presses, so that a read from before one does not replace its screen. */
  const presses = useRef(0);
  const read = useMemo(
    () =>
      coalesce(async () => {
        const began = presses.current;
        try {
          const fresh = await call<Screen>("GET", `${path}/screen`);
          if (began === presses.current) setScreen(fresh);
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
      const after = await call<Screen>("POST", `${path}/keys`, { keys: [key], tag: screen.tag });
      presses.current++;
      setScreen(after);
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
  const runs = Anser.ansiToJson(styled.trimEnd(), { remove_empty: true });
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
