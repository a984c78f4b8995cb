import "./style/base.css";
import "./style/list.css";
import "./style/session.css";
import "./style/conversation.css";
import "./style/terminal.css";

import { render } from "preact";
import { watchForNeeds } from "./attention";
import { readRoute, route } from "./route";
import { connect, keepUp, signIn } from "./store";
import { App } from "./views/App";

/** Trades the token in the printed URL for a cookie, and takes it out of the history. */
function followLink(): boolean {
  readRoute();
  const token = route.value.get("token");
  if (token === null) return false;
  history.replaceState(null, "", location.pathname);
  readRoute();
  signIn(token).catch(connect);
  return true;
}

addEventListener("hashchange", followLink);
navigator.serviceWorker?.addEventListener("message", (event: MessageEvent<string>) => {
  location.hash = event.data;
});
if (!followLink()) void connect();
keepUp();
watchForNeeds();
render(<App />, document.body);
