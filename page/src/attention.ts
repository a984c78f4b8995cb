// Tells a person who is looking elsewhere that a session needs them.

import { effect, signal } from "@preact/signals";
import { linkTo } from "./route";
import { nameOf, needsPerson, standingOf } from "./session";
import { sheds } from "./store";

export const canNotify = "Notification" in window && "serviceWorker" in navigator;
export const notifying = signal(canNotify && Notification.permission === "granted" && "notify" in localStorage);

export async function toggleNotifying(): Promise<void> {
  notifying.value = !notifying.value && (await Notification.requestPermission()) === "granted";
  if (notifying.value) localStorage.setItem("notify", "yes");
  else localStorage.removeItem("notify");
}

/** Phones show a notification only on behalf of a service worker. */
async function notify(title: string, body: string | undefined, hash: string): Promise<void> {
  await navigator.serviceWorker.register("worker.js");
  const worker = await navigator.serviceWorker.ready;
  await worker.showNotification(title, { body, tag: hash, data: hash, icon: "icon.svg" });
}

export function watchForNeeds(): void {
  let known = new Map<string, string>();
  effect(() => {
    const needs = new Map<string, string>();
    let count = 0;
    for (const shed of sheds.value) {
      for (const session of shed.rc_sessions) {
        const hash = linkTo(shed.name, session.slug);
        const { label } = standingOf(session);
        const need = needsPerson(session) ? `${label} ${session.last_message}` : "";
        if (need && shed.status === "running") count++;
        if (need && (known.get(hash) ?? need) !== need && notifying.peek() && !document.hasFocus()) {
          void notify(`${nameOf(session)}: ${label}`, session.last_message, hash);
        }
        // While a hub is away, the need that it last told of stands.
        needs.set(hash, need || session.activity ? need : (known.get(hash) ?? ""));
      }
    }
    known = needs;
    document.title = count ? `(${count}) Sessions` : "Sessions";
  });
}
