import { signal } from "@preact/signals";

/** The fragment's parameters: a host and a slug, or "new". */
export const route = signal(new URLSearchParams());

export function readRoute(): void {
  route.value = new URLSearchParams(location.hash.slice(1));
}

/** Returns a way to move on after slow work, unless the person has moved on by then. */
export function onward(): (hash: string) => void {
  const from = route.value;
  return (hash) => {
    if (route.value === from) location.hash = hash;
  };
}

export function linkTo(host: string, slug: string): string {
  return `#${new URLSearchParams({ host, slug })}`;
}
