import { useEffect, useState } from "preact/hooks";
import { call, coalesce, explain, sessionPath } from "./api";
import { listen } from "./store";
import type { Message, Page } from "./wire";

/** How many milliseconds something new must show before a tap can have been meant for it. */
export const readingTime = 500;

export interface Action {
  busy: boolean;
  error: string;
  run(work: () => Promise<unknown>): Promise<void>;
}

/** Tracks a request that a person sets off. */
export function useAction(): Action {
  const [state, setState] = useState({ busy: false, error: "" });
  return {
    ...state,
    async run(work) {
      setState({ busy: true, error: "" });
      const error = await work().then(() => "", explain);
      setState({ busy: false, error });
    },
  };
}

export interface Feed {
  epoch: string;
  /** Undefined until the first read. */
  rows?: Message[];
  error?: string;
}

const pageSize = 200;
const keptRows = 1000;

async function extend(feed: Feed, path: string): Promise<Feed> {
  let { epoch, rows = [] } = feed;
  for (;;) {
    const since = rows.at(-1)?.seq ?? 0;
    const page = await call<Page>("GET", `${path}/messages?since=${since}&limit=${pageSize}`);
    const startedOver = since > 0 && (page.epoch !== epoch || page.truncated);
    epoch = page.epoch;
    rows = startedOver ? [] : [...rows, ...page.messages].slice(-keptRows);
    // A short page is the last, unless it was cut for its size.
    const more = page.messages.length === pageSize || JSON.stringify(page).length > 1 << 18;
    if (!startedOver && (!more || (rows.at(-1)?.seq ?? 0) <= since)) return { epoch, rows };
  }
}

/** Follows a session's conversation. */
export function useFeed(shed: string, slug: string): Feed {
  const [feed, setFeed] = useState<Feed>({ epoch: "" });
  useEffect(() => {
    let latest: Feed = { epoch: "" };
    const read = coalesce(async () => {
      latest = await extend(latest, sessionPath(shed, slug)).catch((error) => ({ ...latest, error: explain(error) }));
      setFeed(latest);
    });
    void read();
    return listen((changedShed = shed, changedSlug = slug) => {
      if (changedShed === shed && changedSlug === slug) void read();
    });
  }, [shed, slug]);
  return feed;
}
