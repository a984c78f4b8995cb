import type { JSX } from "preact";
import { canNotify, notifying, toggleNotifying } from "../attention";
import { linkTo, route } from "../route";
import { age, nameOf, standingOf } from "../session";
import { clock, sheds } from "../store";
import type { Session, Shed } from "../wire";
import { Badge, Empty, Icon } from "./parts";

function urgency(shed: Shed): number {
  return shed.status === "running" ? Math.min(3, ...shed.rc_sessions.map((s) => standingOf(s).rank)) : 4;
}

export function SessionList(): JSX.Element {
  return (
    <nav aria-label="Sessions">
      <header class="bar">
        <h1>Sessions</h1>
        {canNotify && (
          <button
            type="button"
            class="quiet square"
            aria-label="Notify me when I am needed"
            title="Notify me when I am needed"
            aria-pressed={notifying.value}
            onClick={toggleNotifying}
          >
            <Icon name="bell" />
          </button>
        )}
        <a class="button primary" href="#new">
          <Icon name="plus" /> New
        </a>
      </header>
      <div class="scroll">
        {!sheds.value.length && <Empty>Loading…</Empty>}
        {sheds.value
          .toSorted((a, b) => urgency(a) - urgency(b))
          .map((shed) => (
            <Host key={shed.name} shed={shed} />
          ))}
      </div>
    </nav>
  );
}

function Host({ shed }: { shed: Shed }): JSX.Element {
  const status = { running: "", connecting: "Connecting…", stopped: "Out of reach" }[shed.status];
  return (
    <section class={`host ${shed.status}`}>
      <h2>
        {shed.name} <span>{status}</span>
      </h2>
      {shed.error && shed.status !== "connecting" && <p class="note">{shed.error}</p>}
      {shed.status === "running" && !shed.rc_sessions.length && <p class="note">No sessions yet.</p>}
      <ul>
        {shed.rc_sessions
          .toSorted((a, b) => standingOf(a).rank - standingOf(b).rank)
          .map((session) => (
            <Row key={session.slug} host={shed.name} session={session} />
          ))}
      </ul>
    </section>
  );
}

function Row({ host, session }: { host: string; session: Session }): JSX.Element {
  const current = route.value.get("host") === host && route.value.get("slug") === session.slug;
  const facts = [session.kind, session.workdir?.split("/").at(-1), age(session.activity_at, clock.value)];
  return (
    <li>
      <a class="row" href={linkTo(host, session.slug)} aria-current={current}>
        <strong>{nameOf(session)}</strong>
        <Badge session={session} />
        {session.last_message && <span class="last">{session.last_message}</span>}
        <small>{facts.filter(Boolean).join(" · ")}</small>
      </a>
    </li>
  );
}
