import type { KindFeatures, Session, Shed } from "./wire";

/** How a session stands, in a word or two. A lower rank needs a person sooner. */
export interface Standing {
  label: string;
  tone: "ask" | "fault" | "turn" | "busy" | "idle";
  rank: number;
}

const standings = new Map<string, Standing>([
  ["needs_approval", { label: "Needs approval", tone: "ask", rank: 0 }],
  ["question", { label: "Has a question", tone: "ask", rank: 0 }],
  ["needs-trust", { label: "Needs trust", tone: "ask", rank: 1 }],
  ["needs-auth", { label: "Needs login", tone: "fault", rank: 1 }],
  ["dead", { label: "Exited", tone: "fault", rank: 1 }],
  ["needs_input", { label: "Your turn", tone: "turn", rank: 2 }],
  ["working", { label: "Working", tone: "busy", rank: 3 }],
  ["starting", { label: "Starting", tone: "busy", rank: 3 }],
  ["reconnecting", { label: "Reconnecting", tone: "busy", rank: 3 }],
  ["idle", { label: "Idle", tone: "idle", rank: 4 }],
]);

export function standingOf(session: Session): Standing {
  const activity = session.pending_questions?.length ? "question" : (session.activity ?? "");
  return standings.get(session.state) ?? standings.get(activity) ?? { label: "Ready", tone: "idle", rank: 4 };
}

export function needsPerson(session: Session): boolean {
  return standingOf(session).rank <= 2;
}

export function nameOf(session: Session): string {
  return session.display_name ?? session.slug;
}

/** A kind without a row is a bare terminal, which takes text unless it is driven from a link. */
export function featuresOf(shed: Shed, session: Session): KindFeatures {
  const bare: KindFeatures = { post_input: !session.url, approvals: "tui", interrupt: false };
  return shed.capabilities?.kind_features?.[session.kind] ?? bare;
}

export function age(stamp: string | undefined, now: number): string {
  const minutes = Math.floor((now - Date.parse(stamp ?? "")) / 60_000);
  if (Number.isNaN(minutes)) return "";
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`;
}
