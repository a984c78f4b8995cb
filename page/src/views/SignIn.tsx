import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Refusal } from "../api";
import { useAction } from "../hooks";
import { signIn } from "../store";
import { Problem } from "./parts";

export function SignIn(): JSX.Element {
  const [pasted, setPasted] = useState("");
  const action = useAction();
  const submit = (event: Event): void => {
    event.preventDefault();
    const token = encodeURIComponent(pasted.trim().replace(/.*#token=/, ""));
    void action.run(() =>
      signIn(token).catch((error) => {
        throw error instanceof Refusal ? new Refusal(error.status, "That is not this gateway's token.") : error;
      }),
    );
  };
  return (
    <form class="form sign-in" onSubmit={submit}>
      <img src="icon.svg" alt="" width="44" height="44" />
      <h1>Sign in</h1>
      <p class="muted">
        Open the URL that <code>shed-ext-rc gateway</code> printed, or paste its token here.
      </p>
      <label>
        Token
        <input type="password" required value={pasted} onInput={(e) => setPasted(e.currentTarget.value)} />
      </label>
      <Problem text={action.error} />
      <button type="submit" class="primary" disabled={action.busy}>
        Sign in
      </button>
    </form>
  );
}
