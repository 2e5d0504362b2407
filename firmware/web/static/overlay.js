// Shows each roll for a while over a stream's picture.

import { byId, html, redraw } from "./dom.js";
import { Stream } from "./link.js";
import { diceRow, rerollCard, resultCard, tallyLine, verdictLine } from "./roll.js";

const asked = parseFloat(new URLSearchParams(location.search).get("seconds"));
const seconds = asked >= 0 ? asked : 12;
const roll = byId("roll");
let timer;
let known; // the id of the latest roll; undefined until the first view, whose roll is no news
let fresh = false; // that roll is still within its time on show
let rerollAtRoll = null; // a half-done roll that was waiting when it came does not displace it
let view = null;

const isHalfDone = (view) => view?.phase === "reroll" || (view?.phase === "waiting" && Boolean(view.tally?.so_far));
const rerollOf = (view) => (isHalfDone(view) ? JSON.stringify(view.dice) : null);

const halfDoneCard = () => (view.again ? rerollCard(view) : html("div.card", tallyLine(view.tally)));

function draw() {
  const latest = fresh && view?.latest;
  const shown = latest || (isHalfDone(view) && view);
  roll.classList.toggle("away", !shown);
  if (!shown) return;
  const judged = shown.opportunities.filter((each) => each.verdict);
  redraw(roll, [shown.result, shown.dice, shown.opportunities, shown.again], () => [
    latest ? resultCard(latest.result, view.simulated ? "demo" : latest.result.mark) : halfDoneCard(),
    html(
      "div.beside",
      diceRow(shown.dice),
      judged.map((each) => [verdictLine(each), each.picked && html("p", each.picked.text)]),
    ),
  ]);
}

function expire() {
  fresh = false;
  draw();
}

function follow(next) {
  view = next;
  const id = view.latest?.result.roll ?? null;
  if (id !== known) {
    fresh = known !== undefined;
    rerollAtRoll = rerollOf(view);
    clearTimeout(timer);
    if (seconds) timer = setTimeout(expire, seconds * 1000);
  } else if (rerollOf(view) && rerollOf(view) !== rerollAtRoll) fresh = false;
  known = id;
  draw();
}

new Stream((name, data) => {
  if (name === "view") follow(data);
  if (name !== "lost") return;
  [view, known] = [null, undefined];
  expire();
}).open();
