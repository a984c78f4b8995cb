/** A request that the gateway or a host turned down. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Longer than the gateway itself waits for a host. */
const patience = 60_000;

/** Calls the API. Paths are relative, so that a proxy may put it under a prefix. */
export async function call<T>(method: string, path: string, body?: unknown, token?: string): Promise<T> {
  const response = await fetch(`api/${path}`, {
    method,
    body: body === undefined ? undefined : JSON.stringify(body),
    headers: token === undefined ? {} : { Authorization: `Bearer ${token}` },
    signal: AbortSignal.timeout(method === "GET" ? patience / 4 : patience),
  });
  const reply = await response.json();
  if (!response.ok) throw new Refusal(response.status, String(reply.error?.message ?? reply.message));
  return reply;
}

export function sessionPath(shed: string, slug: string): string {
  return `sheds/${encodeURIComponent(shed)}/rc/v1/sessions/${encodeURIComponent(slug)}`;
}

export function explain(error: unknown): string {
  return error instanceof Refusal ? error.message : "The gateway did not answer. Check before you try again.";
}

/** Returns a trigger for work that runs once at a time, and once more if it was triggered meanwhile. */
export function coalesce(work: () => Promise<void>): () => Promise<void> {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}
