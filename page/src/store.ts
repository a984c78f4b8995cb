// Events only say that something changed. What is shown is always read afresh,
// so a lost event or a sleep can delay the page but never mislead it.

import { signal } from "@preact/signals";
import { call, coalesce, Refusal } from "./api";
import type { Session, Shed } from "./wire";

export const link = signal<"connecting" | "live" | "offline" | "signed-out">("connecting");
export const sheds = signal<Shed[]>([]);
/** Moves on now and then, for what shows an age. */
export const clock = signal(Date.now());

/** Hears that a session may have changed: with no slug any of the shed's, and with no shed any at all. */
type Listener = (shed?: string, slug?: string) => void;
const listeners = new Set<Listener>();

export function listen(listener: Listener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

const readers = new Map<string, () => Promise<void>>();

/** A browser makes six requests at once, so many hosts that do not answer would hold up everything. */
const fewHosts = 3;

export function refresh(name: string): void {
  const answers = sheds.value.some((shed) => shed.name === name && shed.status === "running");
  void (answers || readers.size <= fewHosts ? readers.get(name)?.() : readAll());
}

/** Shows a session that has just been created, ahead of the next read. */
export function adopt(name: string, session: Session): void {
  sheds.value = sheds.value.map((shed) =>
    shed.name === name && !shed.rc_sessions.some((s) => s.slug === session.slug)
      ? { ...shed, rc_sessions: [...shed.rc_sessions, session] }
      : shed,
  );
  refresh(name);
}

let reads = 0;
/** Which read each host is shown from, since an earlier one may end later. */
const shownFrom = new Map<string, number>();

function show(replies: Shed[], began: number): void {
  sheds.value = sheds.value.map((old) => {
    const fresh = replies.find((shed) => shed.name === old.name);
    if (!fresh || began < (shownFrom.get(old.name) ?? 0)) return old;
    if (fresh.status !== "connecting") shownFrom.set(old.name, began);
    // A host that is out of reach keeps its last sessions, shown as stale.
    return fresh.status === "running" ? fresh : { ...old, status: fresh.status, error: fresh.error };
  });
}

async function read(name: string): Promise<void> {
  const began = ++reads;
  await call<Shed>("GET", `sheds/${encodeURIComponent(name)}`).then((shed) => show([shed], began), lose);
}

/** The hosts that an overview did not wait for, which are read one at a time. */
const slow = new Set<string>();

const readSlow = coalesce(async () => {
  for (const name of slow) {
    await read(name);
    slow.delete(name);
  }
});

const readAll = coalesce(async () => {
  const began = ++reads;
  await call<{ sheds: Shed[] }>("GET", "overview").then((overview) => {
    show(overview.sheds, began);
    for (const { name, status } of overview.sheds) {
      if (status === "connecting") slow.add(name);
      else slow.delete(name);
    }
    void readSlow();
  }, lose);
});

function catchUp(): void {
  clock.value = Date.now();
  if (readers.size > fewHosts) void readAll();
  else for (const name of readers.keys()) refresh(name);
  for (const listener of listeners) listener();
}

const events = [
  "session.updated",
  "activity.changed",
  "message.appended",
  "hub.available",
  "hub.unavailable",
  "shed.running",
  "shed.stopped",
];

function hear(event: MessageEvent<string>): void {
  const { shed, slug } = JSON.parse(event.data) as { shed: string; slug?: string };
  // A row changes a session only as one ask follows another.
  const session = sheds.value.find((s) => s.name === shed)?.rc_sessions.find((s) => s.slug === slug);
  if (event.type !== "message.appended" || session?.activity === "needs_approval") refresh(shed);
  for (const listener of listeners) listener(shed, slug);
}

let stream: EventSource | undefined;
let retry: number | undefined;

function lose(error?: unknown): void {
  stream?.close();
  clearTimeout(retry);
  link.value = error instanceof Refusal && error.status === 401 ? "signed-out" : "offline";
  if (link.value === "offline") retry = setTimeout(connect, 2000);
}

export const connect = coalesce(async () => {
  clearTimeout(retry);
  try {
    const { sheds: names } = await call<{ sheds: string[] }>("GET", "info");
    readers.clear();
    slow.clear();
    sheds.value = names.map((name) => {
      readers.set(
        name,
        coalesce(() => read(name)),
      );
      return sheds.value.find((s) => s.name === name) ?? { name, status: "connecting", rc_sessions: [] };
    });
    stream?.close();
    stream = new EventSource("api/rc/events");
    stream.onerror = () => lose();
    stream.onopen = () => {
      link.value = "live";
      catchUp();
    };
    for (const name of events) stream.addEventListener(name, hear);
  } catch (error) {
    lose(error);
  }
});

export async function signIn(token: string): Promise<void> {
  await call("POST", "login", undefined, token);
  await connect();
}

/** Keeps the page current for as long as it is open. */
export function keepUp(): void {
  // A stream that slept can look open and be dead.
  document.addEventListener("visibilitychange", () => document.hidden || connect());
  addEventListener("online", connect);
  setInterval(() => {
    const slept = Date.now() - clock.value > 90_000;
    clock.value = Date.now();
    if (link.value === "live") void (slept ? connect() : catchUp());
  }, 20_000);
}
