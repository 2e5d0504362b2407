// The phone's page: follows the tower, and hands each view to the parts that draw it.

import { canRoll, characterButtons, drawCharacters } from "./characters.js";
import { diceButtons, drawDice } from "./dice.js";
import { byId, counted, html, redraw } from "./dom.js";
import { drawHistory, historyButtons } from "./history.js";
import { hasLostPairing, recallToken, request, Stream } from "./link.js";
import { mark } from "./roll.js";
import { sendsToRoll20, wakeRoll20 } from "./roll20.js";
import { closeSheet, runsTable, session, tellSheet, toast } from "./session.js";
import { drawHeading, drawTable, spoken, tableButtons } from "./table.js";
import { drawTower, pair, towerButtons } from "./tower.js";

/** `buttons` gives the rows that sit under the thumb. */
const PAGES = {
  table: { draw: drawTable, buttons: tableButtons },
  characters: { draw: drawCharacters, buttons: characterButtons },
  history: { draw: drawHistory, buttons: historyButtons },
  dice: { draw: drawDice, buttons: diceButtons },
  tower: { draw: drawTower, buttons: towerButtons },
};

let page = "table";
let lost = false;
let unpaired = false;
let missed = null; // while events are replayed: each new roll's latest id, and whether it stands
let logChanges = 0;

function draw() {
  const { view, phone } = session;
  const notices = [
    lost && { text: "No answer from the tower. What you see may be old.", fault: true },
    unpaired && { text: "This phone is no longer paired, so it can only watch. The Tower tab pairs it again." },
    view?.secret && { text: "Secret: only this phone sees these rolls.", secret: true },
    view?.simulated && { text: "Demo: these dice are simulated." },
    ...(view?.notices ?? []),
  ].filter(Boolean);
  redraw(byId("banners"), notices, () =>
    notices.map(({ text, fault, secret }) =>
      html(
        `p.banner.${fault ? "fault" : secret ? "secret" : ""}`,
        { role: fault && "alert" },
        fault && html("b", "!"),
        secret && mark("dot"),
        text,
      ),
    ),
  );
  document.body.classList.toggle("stale", lost);
  if (!view) return;
  document.body.dataset.phase = page === "table" ? view.phase : "";
  drawHeading(view);
  PAGES[page].draw(view, logChanges);
  redraw(byId("actions"), [page, phone, view.simulated, page === "table" && [view.tag, view.can_undo, view.panel?.buttons, canRoll(view)]], () =>
    PAGES[page].buttons(view).map((row) => row.some(Boolean) && html("div.buttons", row)),
  );
  redraw(byId("spoken"), [spoken(view), view.result?.roll, view.dice.map((die) => die.picture_id)], () =>
    html("span", spoken(view)),
  );
}

function hear(name, data) {
  if (name === "hello") {
    if (session.phone && !data.phone) closeSheet();
    unpaired = !data.phone && (hasLostPairing() || unpaired || Boolean(session.phone));
    Object.assign(session, { phone: data.phone, live: true });
    lost = false;
    missed = new Map();
    // A tower with no network has no clock. One that knows the time ignores this, so a failure is no news.
    if (runsTable()) request("/api/time", { method: "POST", body: { time: Date.now() / 1000 } }).catch(() => {});
    logChanges++;
  } else if (name === "view") {
    const rolls = [...(missed?.values() ?? [])].filter(Boolean).length;
    if (rolls) toast(`${counted(rolls, "roll")} while you were away.`);
    if (data.secret) logChanges++;
    else if (session.view?.secret) toast("Everyone sees the rolls again.");
    if (missed) wakeRoll20();
    missed = null;
    session.view = data;
    tellSheet(data);
    draw();
  } else if (name === "lost") {
    lost = true;
    session.live = false;
    draw();
  } else if (["result", "withdrawn", "effect", "missed"].includes(name)) {
    logChanges++;
    wakeRoll20();
    if (name === "withdrawn" && missed?.has(data.roll)) missed.set(data.roll, false);
    if (name === "result" && (!data.replaces || missed?.has(data.replaces))) missed?.set(data.roll ?? {}, true);
  }
}

const stream = new Stream(hear);

async function turnPage() {
  const code = location.hash.match(/^#pair=(.*)/)?.[1];
  if (code) {
    history.replaceState(null, "", "#table");
    await pair(code);
  }
  const pageOf = (hash) => hash.slice(1).split("?")[0];
  page = Object.hasOwn(PAGES, pageOf(location.hash)) ? pageOf(location.hash) : "table";
  logChanges++;
  for (const name of Object.keys(PAGES)) byId(name).hidden = name !== page;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = pageOf(link.hash) === page ? "page" : null;
  document.querySelector("main").scrollTop = 0;
  draw();
}

// Putting a secret roll right makes no event and no view, so any answered tap may have changed the log.
function afterChange() {
  logChanges++;
  draw();
}

// A sleeping phone's connection dies without a word, so it is dropped on purpose and made anew on waking.
function followWhileAwake() {
  session.live = false;
  if (document.hidden && !sendsToRoll20()) stream.close();
  else stream.open();
}

recallToken();
addEventListener("hashchange", turnPage);
addEventListener("changed", afterChange);
addEventListener("paired", followWhileAwake);
addEventListener("roll20", () => document.hidden && followWhileAwake());
addEventListener("online", followWhileAwake);
document.addEventListener("visibilitychange", followWhileAwake);
await turnPage();
stream.open();
