import type { ComponentChildren, JSX } from "preact";
import { standingOf } from "../session";
import type { Session } from "../wire";

const icons = {
  back: "M15 5l-7 7 7 7",
  plus: "M12 5v14M5 12h14",
  send: "M12 19V5M6 11l6-6 6 6",
  stop: "M7 7h10v10H7z",
  bell: "M6 16v-5a6 6 0 0112 0v5l2 2H4zM10 21h4",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
};

export function Icon({ name }: { name: keyof typeof icons }): JSX.Element {
  return (
    <svg viewBox="0 0 24 24" aria-hidden="true">
      <path d={icons[name]} />
    </svg>
  );
}

export function Back(): JSX.Element {
  return (
    <a class="button quiet square back" href="#all" aria-label="All sessions">
      <Icon name="back" />
    </a>
  );
}

export function Badge({ session }: { session: Session }): JSX.Element {
  const { label, tone } = standingOf(session);
  return <span class={`badge ${tone}`}>{label}</span>;
}

export function Problem({ text }: { text?: string }): JSX.Element | null {
  return text ? (
    <p class="problem" role="alert">
      {text}
    </p>
  ) : null;
}

export function Empty({ children }: { children: ComponentChildren }): JSX.Element {
  return <div class="empty">{children}</div>;
}
