import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { readingTime, useAction } from "../hooks";
import type { Approval, Decision, Inquiry, Question, Session } from "../wire";
import type { Post } from "./Composer";
import { Detail } from "./Conversation";
import { Problem } from "./parts";

const inTerminal = new Map([
  ["needs-trust", "The agent asks whether to trust this directory."],
  ["needs-auth", "The agent is not logged in."],
  ["dead", "The agent has exited. Its last screen may say why."],
]);

interface Props {
  session: Session;
  post: Post;
  openTerminal(): void;
}

/** Shows the oldest thing that the session is waiting for. */
export function Asks({ session, post, openTerminal }: Props): JSX.Element | null {
  const approvals = session.pending_approvals?.filter((a) => a.decisions?.length) ?? [];
  const [approval] = approvals;
  const inquiry = session.pending_questions?.[0];
  if (approval) return <ApprovalCard key={approval.id} approval={approval} queued={approvals.length} post={post} />;
  if (inquiry) return <InquiryCard key={inquiry.id} inquiry={inquiry} post={post} />;

  const reason = inTerminal.get(session.state);
  if (!reason && session.activity !== "needs_approval") return null;
  return (
    <section class="card">
      <h2>{reason ?? "Waiting for an answer in the terminal"}</h2>
      {session.last_message && <p>{session.last_message}</p>}
      <button type="button" class="primary" onClick={openTerminal}>
        Open terminal
      </button>
    </section>
  );
}

const decisions: [Decision, string][] = [
  ["deny", "Deny"],
  ["allow_always", "Always"],
  ["allow", "Allow"],
];

function ApprovalCard({ approval, queued, post }: { approval: Approval; queued: number; post: Post }): JSX.Element {
  const action = useAction();
  // A second tap that was meant for the last card must not answer this one.
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), readingTime);
    return () => clearTimeout(timer);
  }, []);
  const detail = approval.tool?.detail ?? "";
  const lines = detail.trimEnd().split("\n").length;
  return (
    <section class="card" aria-label="Approval" aria-live="polite">
      <h2>
        Allow {approval.tool?.name}?
        <small>{[lines > 1 && `${lines} lines`, queued > 1 && `1 of ${queued}`].filter(Boolean).join(" · ")}</small>
      </h2>
      <Detail text={detail} />
      {approval.always && <small class="scope">“Always” covers: {approval.always}</small>}
      <Problem text={action.error} />
      <div class="choices">
        {decisions
          .filter(([decision]) => approval.decisions?.includes(decision))
          .map(([decision, label]) => (
            <button
              key={decision}
              type="button"
              class={decision === "allow" ? "primary" : ""}
              title={decision === "allow_always" ? "Allow the like of this for the rest of the session" : undefined}
              disabled={action.busy || !armed}
              onClick={() => action.run(() => post(`approvals/${encodeURIComponent(approval.id)}`, { decision }))}
            >
              {label}
            </button>
          ))}
      </div>
    </section>
  );
}

function InquiryCard({ inquiry, post }: { inquiry: Inquiry; post: Post }): JSX.Element {
  const action = useAction();
  const questions = inquiry.questions ?? [];
  const [answers, setAnswers] = useState<string[][]>([]);
  const read = (form: HTMLFormElement): string[][] =>
    questions.map((question, i) => {
      const data = new FormData(form);
      const all = [...data.getAll(`option${i}`), data.get(`own${i}`) ?? ""].map(String).filter((a) => a.trim());
      return question.multiple ? all : all.slice(-1);
    });
  return (
    <form
      class="card"
      aria-label="Question"
      onInput={(event) => setAnswers(read(event.currentTarget))}
      onSubmit={(event) => {
        event.preventDefault();
        void action.run(() => post(`questions/${encodeURIComponent(inquiry.id)}`, { answers }));
      }}
    >
      {questions.map((question, i) => (
        <Choices key={question.text} question={question} index={i} chosen={answers[i] ?? []} />
      ))}
      <Problem text={action.error} />
      <button type="submit" class="primary" disabled={action.busy || questions.some((_, i) => !answers[i]?.length)}>
        Answer
      </button>
    </form>
  );
}

function Choices({ question, index, chosen }: { question: Question; index: number; chosen: string[] }): JSX.Element {
  return (
    <fieldset>
      <legend>{question.text}</legend>
      {question.options?.map(({ label, description }) => (
        <label key={label} class="option">
          <input
            type={question.multiple ? "checkbox" : "radio"}
            name={`option${index}`}
            value={label}
            checked={chosen.includes(label)}
          />
          <span>
            {label} <small>{description}</small>
          </span>
        </label>
      ))}
      <input name={`own${index}`} aria-label="Your own answer" placeholder="Or in your own words" autocomplete="off" />
    </fieldset>
  );
}
