import { signal } from "@preact/signals";

/** The fragment's parameters: a host and a slug, or "new". */
export const route = signal(new URLSearchParams());

export function readRoute(): void {
  route.value = new URLSearchParams(location.hash.slice(1));
}

export function linkTo(host: string, slug: string): string {
  return `#${new URLSearchParams({ host, slug })}`;
}
