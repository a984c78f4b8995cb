import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { draft, setDraft } from "../drafts";
import { useAction } from "../hooks";
import { Icon, Problem } from "./parts";

/** Posts to one of the session's routes. */
export type Post = (route: string, body?: unknown) => Promise<unknown>;

interface Props {
  draftKey: string;
  post: Post;
  interrupt?: () => Promise<void>;
}

export function Composer({ draftKey, post, interrupt }: Props): JSX.Element {
  const text = draft(draftKey);
  const action = useAction();
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!box.current) return;
    box.current.style.height = "auto";
    box.current.style.height = `${box.current.scrollHeight + 2}px`;
  });

  const send = (event: Event): void => {
    event.preventDefault();
    if (action.busy || !text.trim()) return;
    void action.run(async () => {
      await post("send", { text });
      // What was typed while it was on its way stays.
      const now = draft(draftKey);
      setDraft(draftKey, now.startsWith(text) ? now.slice(text.length) : now);
    });
  };
  // A phone's keyboard has no Shift+Enter, so there Enter is a new line.
  const onKeyDown = (event: KeyboardEvent): void => {
    const sends = event.ctrlKey || event.metaKey || (!event.shiftKey && !matchMedia("(pointer: coarse)").matches);
    if (event.key === "Enter" && sends && !event.isComposing) send(event);
  };
  return (
    <>
      <Problem text={action.error} />
      <form class="composer" onSubmit={send}>
        <textarea
          ref={box}
          rows={1}
          aria-label="Message"
          placeholder="Message"
          value={text}
          onInput={(event) => setDraft(draftKey, event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        {interrupt && (
          <button
            type="button"
            class="square"
            aria-label="Interrupt"
            title="Interrupt"
            onClick={() => action.run(interrupt)}
          >
            <Icon name="stop" />
          </button>
        )}
        <button type="submit" class="primary square" aria-label="Send" disabled={action.busy || !text.trim()}>
          <Icon name="send" />
        </button>
      </form>
    </>
  );
}
