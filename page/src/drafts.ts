// Unsent text. Views hold no copy of it, which a send that ends after its view has gone would leave stale.

import { signal } from "@preact/signals";
import type { Session } from "./wire";

/** What has been typed since the page loaded. The browser's storage has the rest. */
const typed = signal<Record<string, string>>({});

export function draft(key: string): string {
  return typed.value[key] ?? localStorage.getItem(key) ?? "";
}

export function setDraft(key: string, text: string): void {
  typed.value = { ...typed.value, [key]: text };
  if (text) localStorage.setItem(key, text);
  else localStorage.removeItem(key);
}

export function draftKey(shed: string, session: Session): string {
  return `draft ${shed} ${session.slug} ${session.id ?? ""}`;
}

/** The drafts of any session that has had the slug. */
export function draftsUnder(shed: string | null, slug: string | null): string[] {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(`draft ${shed} ${slug} `))
    .map(draft);
}
