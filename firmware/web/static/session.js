// What every part of the phone's page shares: the view, the pairing, commands, the sheet and the toast.

import { button, byId, html } from "./dom.js";
import { request } from "./link.js";
import { restAll, whilePending } from "./taps.js";

const TOAST_MS = 5000;

export const session = { view: null, phone: null, live: false };

/** Paired, and not as one player's own phone. */
export const runsTable = () => Boolean(session.phone) && !session.phone.player;

export const isMine = (player) => session.phone?.player?.localeCompare(player, undefined, { sensitivity: "accent" }) === 0;

export const mayActFor = (player) => runsTable() || isMine(player);

let toastTimer;

/** Carets under a line point at part of it only in a terminal's type, so here that part is marked instead. */
function pointed(text) {
  const [, before, line, gap, carets, after] = text.match(/^([^]*\n) {2}(.*)\n {2}( *)(\^+)([^]*)$/) ?? [];
  if (!carets) return [text];
  const part = (from, to) => [...line].slice(from, to).join("");
  const end = gap.length + carets.length;
  return [before, part(0, gap.length), html("mark", part(gap.length, end) || " … "), part(end), after];
}

/** Says it where the eye is: in the open sheet, or else above the buttons. */
export function toast(text) {
  const place = byId("sheet").open ? byId("sheet-message") : byId("toast");
  place.replaceChildren(...pointed(text));
  if (place.id !== "toast") return;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (place.textContent = ""), TOAST_MS);
}

/** Runs the work, and shows why if it fails. Resolves to whether it went through. */
export async function attempt(work) {
  try {
    await work();
    return true;
  } catch (error) {
    toast(error.message);
    return false;
  }
}

/** Every change that a tap asks of the tower goes through here. */
export const change = (path, options) =>
  whilePending(async () => {
    if (!session.live) throw new Error("The tower is out of reach, so nothing was done.");
    await request(path, options);
    dispatchEvent(new Event("changed"));
  });

let sheetTurn = null; // the turn in which the open sheet was begun, unless it follows the view

/** `seen` is the view that the control was drawn from, or null for a command that needs only the same turn. */
export function command(name, body, seen) {
  const turn = (byId("sheet").open && sheetTurn) || (seen ?? session.view)?.turn;
  const headers = { ...(seen && { "If-Match": seen.tag }), ...(turn && { Turn: turn }) };
  sheetTurn = null; // a refusal says that the turn has passed, so a second try is meant for the new one
  return attempt(() => change(`/api/${name}`, { method: "POST", body, headers }));
}

export async function commandAndClose(...details) {
  const done = await command(...details);
  if (done) await closeSheet();
  return done;
}

let followView = null;

/** A dialog that rises from the bottom edge, under the thumb. `onView` hears each new view while it is open. */
export function openSheet(title, content, onView = null) {
  const sheet = byId("sheet");
  followView = onView || null;
  sheetTurn = onView ? null : session.view?.turn;
  sheet.replaceChildren(
    html(
      "div.sheet",
      html("h2", { id: "sheet-title", tabindex: -1, autofocus: true }, title),
      html("div.content", content),
      html("p", { id: "sheet-message", role: "alert" }),
      html("p.sending", "Sending…"),
      button("Close", closeSheet, { look: "quiet" }),
    ),
  );
  restAll();
  if (sheet.open) return byId("sheet-title").focus();
  sheet.showModal();
  history.pushState("sheet", ""); // so that Back closes it
}

let closing = null;

/** Resolves once the sheet is out of the browser's history too, so that the caller may go to another page. */
export function closeSheet() {
  if (byId("sheet").open) restAll();
  byId("sheet").close();
  if (history.state === "sheet" && !closing) {
    closing = new Promise((resolve) => addEventListener("popstate", resolve, { once: true }));
    closing.then(() => (closing = null));
    history.back();
  }
  return closing;
}

if (history.state === "sheet") history.replaceState(null, "");
addEventListener("popstate", () => history.state !== "sheet" && closeSheet());
byId("sheet").addEventListener("close", () => byId("sheet").open || closeSheet());
byId("sheet").addEventListener("click", (event) => event.target === event.currentTarget && closeSheet());

export const tellSheet = (view) => byId("sheet").open && followView?.(view);

export function askFirst(question, answer, work, explanation) {
  const proceed = async () => (await work()) && closeSheet();
  openSheet(question, [explanation && html("p", explanation), button(answer, proceed, { look: "danger" })]);
}
