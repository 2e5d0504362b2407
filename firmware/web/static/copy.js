// Copies a roll as one line of text, for any chat that the tower cannot reach.

import { button, byId, html } from "./dom.js";
import { toast } from "./session.js";

function lineOf({ result, dice }) {
  const played = dice.filter((die) => ["counted", "dropped"].includes(die.use)).sort((a, b) => a.position - b.position);
  const faces = played.map((die) => (die.use === "dropped" ? `${die.face} dropped` : die.face)).join(", ");
  const check = result.preset ? `${result.preset}, ${result.check}` : result.check;
  // It never starts with a name, which a chat would take for a command if that began with a slash.
  const who = `Rolled${result.player && ` by ${result.player}`}${result.mark && ` (${result.mark})`}`;
  return `${who}: ${check} (${faces}). ${result.summary}`;
}

/** The Clipboard API is only for https pages, and the tower's is plain http. */
function copy(text) {
  const [focused, holder] = [document.activeElement, html("textarea.unseen", { readonly: true }, text)];
  (byId("sheet").open ? byId("sheet") : document.body).append(holder);
  holder.select();
  const isCopied = document.execCommand("copy");
  holder.remove();
  focused?.focus({ preventScroll: true });
  toast(isCopied ? "Copied." : text);
}

/** `shown` has a `result` and its `dice`, as the view has. */
export const copyButton = (shown, isDemo) =>
  button("Copy as text", () => copy(`${isDemo ? "Demo. " : ""}${lineOf(shown)}`), { look: "quiet" });
