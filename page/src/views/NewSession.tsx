import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api";
import { draft, draftKey, setDraft } from "../drafts";
import { useAction } from "../hooks";
import { linkTo, onward } from "../route";
import { adopt, sheds } from "../store";
import type { Capabilities, Session } from "../wire";
import { Back, Empty, Problem } from "./parts";

const promptKey = "draft new";

const modes = [
  ["default", "Ask me (live kinds only)"],
  ["", "As the agent is configured"],
  ["auto", "Automatic"],
  ["skip", "Never ask"],
];

/** The kinds that can start, with those that can be answered from here first. */
function kindsOf(capabilities?: Capabilities): string[] {
  const missing = Object.entries(capabilities?.agents ?? {}).filter(([, agent]) => !agent?.installed);
  const remote = (kind: string): number => Number(capabilities?.kind_features?.[kind]?.approvals === "remote");
  return (capabilities?.kinds ?? [])
    .filter((kind) => !missing.some(([program]) => kind.startsWith(program)))
    .toSorted((a, b) => remote(b) - remote(a));
}

export function NewSession(): JSX.Element {
  const running = sheds.value.filter((s) => s.status === "running");
  const [host, setHost] = useState("");
  const prompt = draft(promptKey);
  const action = useAction();
  // A host that was chosen and has gone is not swapped for another.
  const shed = host ? sheds.value.find((s) => s.name === host) : running[0];

  const start = async (name: string, form: HTMLFormElement): Promise<void> => {
    const go = onward();
    const request = { ...Object.fromEntries(new FormData(form)), prompt: prompt.trim() && prompt, wait: true };
    const session = await call<Session>("POST", `sheds/${encodeURIComponent(name)}/sessions`, request);
    if (session.kickoff === "undelivered") setDraft(draftKey(name, session), prompt);
    if (draft(promptKey) === prompt) setDraft(promptKey, "");
    adopt(name, session);
    go(linkTo(name, session.slug));
  };
  return (
    <>
      <header class="bar">
        <Back />
        <h1>New session</h1>
      </header>
      {shed ? (
        <div class="scroll">
          <form
            class="form"
            onInput={() => setHost((chosen) => chosen || shed.name)}
            onSubmit={(event) => {
              event.preventDefault();
              const form = event.currentTarget;
              void action.run(() => start(shed.name, form));
            }}
          >
            <div class="pair">
              <label>
                Host
                <select value={shed.name} onInput={(e) => setHost(e.currentTarget.value)}>
                  {sheds.value.map((s) => (
                    <option key={s.name} disabled={s.status !== "running"}>
                      {s.name}
                    </option>
                  ))}
                </select>
              </label>
              <label>
                Agent
                <select name="kind">
                  {kindsOf(shed.capabilities).map((kind) => (
                    <option key={kind}>{kind}</option>
                  ))}
                </select>
              </label>
            </div>
            <label>
              Directory
              <input name="workdir" placeholder="~" list="workdirs" autocapitalize="off" spellcheck={false} />
              <datalist id="workdirs">
                {[...new Set(shed.rc_sessions.map((s) => s.workdir))].map((dir) => (
                  <option key={dir} value={dir} />
                ))}
              </datalist>
            </label>
            <div class="pair">
              <label>
                Name
                <input name="name" placeholder="Optional" />
              </label>
              <label>
                Permissions
                <select name="permission_mode">
                  {modes.map(([value, label]) => (
                    <option key={value} value={value}>
                      {label}
                    </option>
                  ))}
                </select>
              </label>
            </div>
            <label>
              First message
              <textarea
                rows={5}
                placeholder="Optional"
                value={prompt}
                onInput={(e) => setDraft(promptKey, e.currentTarget.value)}
              />
            </label>
            <Problem text={action.error} />
            <button type="submit" class="primary" disabled={action.busy}>
              {action.busy ? "Starting…" : "Start"}
            </button>
          </form>
        </div>
      ) : (
        <Empty>No host is within reach.</Empty>
      )}
    </>
  );
}
