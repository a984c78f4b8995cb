import type { JSX } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { draftsUnder } from "../drafts";
import { route } from "../route";
import { link, sheds } from "../store";
import { NewSession } from "./NewSession";
import { Back, Empty } from "./parts";
import { SessionList } from "./SessionList";
import { SessionView } from "./SessionView";
import { SignIn } from "./SignIn";

export function App(): JSX.Element {
  const open = route.value.has("slug") || route.value.has("new");
  const main = useRef<HTMLElement>(null);
  // Else a keyboard would have to go through the rest of the list.
  useLayoutEffect(() => {
    if (open) main.current?.focus();
  }, [route.value]);
  if (link.value === "signed-out") return <SignIn />;
  return (
    <div class={open ? "app open" : "app"}>
      {link.value === "offline" && (
        <p class="offline" role="status">
          The gateway is out of reach, so this may be out of date. Retrying…
        </p>
      )}
      <SessionList />
      <main ref={main} tabIndex={-1}>
        <Detail key={route.value.toString()} />
      </main>
    </div>
  );
}

function Detail(): JSX.Element {
  const [broken] = useErrorBoundary();
  if (route.value.has("new")) return <NewSession />;
  if (!route.value.has("slug")) return <Empty>Choose a session, or start one.</Empty>;
  const shed = sheds.value.find((s) => s.name === route.value.get("host"));
  const session = shed?.rc_sessions.find((s) => s.slug === route.value.get("slug"));
  if (shed && session && !broken) return <SessionView key={session.id} shed={shed} session={session} />;

  let reason = "This session has ended.";
  if (broken) reason = "The host sent something that this page cannot show.";
  else if (!sheds.value.length || shed?.status === "connecting") reason = "Loading…";
  else if (shed?.status === "stopped") reason = `${shed.name} is out of reach.`;
  return (
    <>
      <header class="bar">
        <Back />
      </header>
      <Empty>{reason}</Empty>
      <footer>
        {draftsUnder(route.value.get("host"), route.value.get("slug")).map((text) => (
          <label key={text}>
            Your unsent message
            <textarea readOnly rows={4} value={text} />
          </label>
        ))}
      </footer>
    </>
  );
}
