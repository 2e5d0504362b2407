// The roll log. Its filter lives in the page's address, so that Back and a reload keep it.

import { copyButton } from "./copy.js";
import { button, byId, field, form, html, redraw, typing } from "./dom.js";
import { read, request } from "./link.js";
import { diceRow, resultCard } from "./roll.js";
import { askFirst, attempt, closeSheet, command, commandAndClose, mayActFor, openSheet, runsTable, session } from "./session.js";
import { checkSheet, correctSheet, playerSheet, target } from "./sheets.js";
import { opportunityCard, rollLine } from "./table.js";

const PAGE = 50;
const LARGEST_PAGE = 200;

const list = html("div.part");
const scroller = document.querySelector("main");
byId("history").append(list);
let filters = {};
let rolls = [];
let oldest = null; // once someone has paged back, the list keeps reaching as far as this place in the order of play
let loadedAt = null;
let newestLoad = 0;

const placeOf = (roll) => roll.original ?? roll.roll;
const query = (extras, chosen = filters) => new URLSearchParams({ ...chosen, ...extras });

export const historyButtons = () => [
  [
    button("Filter", () => attempt(filterSheet)),
    button("Summary", () => location.assign(`/summary?${query()}`)),
    runsTable() && button("Save CSV", saveCsv),
  ],
];

export function drawHistory(view, logChanges) {
  const asked = new URLSearchParams(location.hash.split("?")[1]);
  if (String(asked) !== String(query())) [filters, oldest] = [Object.fromEntries(asked), null];
  document.querySelector('nav a[href^="#history"]').setAttribute("href", location.hash);
  if (loadedAt !== logChanges) attempt(() => load());
  loadedAt = logChanges;
}

/** Reads every roll on the list afresh, since any of them may have been put right. */
async function load(older = 0) {
  const thisLoad = ++newestLoad;
  const found = [];
  const wanted = () => (oldest ? found.filter((roll) => placeOf(roll) >= oldest).length + older : PAGE);
  let more = true;
  while (more && found.length <= wanted()) {
    const last = oldest ? LARGEST_PAGE : PAGE + 1;
    const page = await read(`/api/history?${query({ last, ...(found.length && { before: found.at(-1).roll }) })}`);
    found.push(...page);
    more = page.length === last;
  }
  const evening = filters.evening && ((await read(`/api/evenings?${query()}`))[0]?.title ?? `Evening ${filters.evening}`);
  if (thisLoad !== newestLoad) return;
  rolls = found.slice(0, wanted());
  if (older && rolls.length) oldest = placeOf(rolls.at(-1));
  draw(Object.values({ ...filters, ...(evening && { evening }) }).join(" · "), found.length > rolls.length);
}

function draw(chosen, more) {
  const pageBack = () => {
    oldest = placeOf(rolls.at(-1));
    attempt(() => load(PAGE));
  };
  // Someone who has scrolled is reading, so new rolls must not push the list along.
  const topOf = (line) => line?.getBoundingClientRect().top;
  const held = scroller.scrollTop > 0 && [...list.querySelectorAll("li[id]")].find((line) => topOf(line) > 0);
  const top = held && topOf(held);
  redraw(list, [rolls, chosen, more], () => [
    html("h2", chosen || "All rolls"),
    rolls.length ? html("ol.rolls", rolls.map(row)) : html("p.quiet", chosen ? "No roll matches." : "No rolls yet."),
    more && button("Older rolls", pageBack, { look: "quiet" }),
  ]);
  if (held && byId(held.id)) scroller.scrollTop += topOf(byId(held.id)) - top;
}

// The tower's own time of day, as in the filter, the summary and the CSV, whatever this phone's time zone.
const atTower = (time, style) => new Date(`${time.slice(0, 19)}Z`).toLocaleString([], { ...style, timeZone: "UTC" });
const when = (time) => atTower(time, { timeStyle: "short" });

const WITHDRAWN = { undone: "undone", corrected: "replaced" };
const labels = (roll) => [roll.secret && "secret", roll.simulated && "demo", WITHDRAWN[roll.status]].filter(Boolean);

const row = (roll, place) => [
  roll.evening !== rolls[place - 1]?.evening && html("li", html("h3", atTower(`${roll.evening_day}T12:00:00`, { dateStyle: "full" }))),
  html(
    `li.${roll.status}`,
    { id: `roll-${roll.roll}` },
    button(rollLine(roll.result, ...labels(roll), when(roll.time)), () => attempt(() => rollSheet(roll.roll)), {
      look: "line",
    }),
  ),
];

async function rollSheet(id) {
  const { shown, ...roll } = await read(`/api/history/${id}`);
  const open = runsTable() && roll.status === "standing";
  shown.dice.forEach((die, place) => {
    die.picture_url = !roll.secret && die.picture_id && `/api/history/${id}/${place}.jpg`;
  });
  const reveal = async () => (await commandAndClose("secret/reveal", { roll: id }, null)) && (location.hash = "table");
  const voidIt = () => askFirst(`Void roll ${id}?`, "Void it", () => command("void", target(shown.result), null), shown.result.summary);
  openSheet(`Roll ${id}, ${when(roll.time)}`, [
    resultCard(shown.result, [shown.result.mark, ...labels(roll)].filter(Boolean).join(", ")),
    diceRow(shown.dice, open && ((place) => correctSheet(shown, place, shown.result))),
    shown.opportunities.map((each, place) => opportunityCard(each, place, roll.status === "standing" && mayActFor(roll.player) && shown.result)),
    open &&
      html(
        "div.buttons",
        button("Wrong check", () => checkSheet(shown.result)),
        button("Wrong player", () => playerSheet(shown.result)),
        button("Void", voidIt),
      ),
    roll.status === "standing" && copyButton(shown, roll.simulated),
    open && roll.secret && button("Reveal", reveal, { look: "main" }),
  ]);
}

async function filterSheet() {
  const { players, checks } = session.view;
  const suggest = (id, values) =>
    html(
      "datalist",
      { id },
      values.map((value) => html("option", { value })),
    );
  const option = ({ evening, title }) => html("option", { value: evening, selected: evening == filters.evening }, title);
  const inputs = {
    player: typing({ value: filters.player, list: "players", maxlength: 40 }),
    check: typing({ value: filters.check, list: "checks", maxlength: 200 }),
    evening: html("select", html("option", { value: "" }, "Any"), (await read("/api/evenings")).map(option)),
    day: html("input", { type: "date", value: filters.day }),
  };
  async function apply(next) {
    const chosen = Object.fromEntries(next.filter(([, value]) => value));
    if (!(await attempt(() => read(`/api/history?${query({ last: 1 }, chosen)}`)))) return;
    await closeSheet();
    location.hash = `history?${query({}, chosen)}`;
  }
  const choices = form(
    () => apply(Object.entries(inputs).map(([name, input]) => [name, input.value.trim()])),
    field("Player", inputs.player),
    field("Check", inputs.check),
    field("Evening", inputs.evening),
    field("Day", inputs.day),
    html(
      "div.buttons",
      button("Show all", () => apply([])),
      html("button.main", { type: "submit" }, "Show these"),
    ),
  );
  choices.classList.add("stack");
  openSheet("Filter", [
    choices,
    suggest("players", players),
    suggest(
      "checks",
      checks.map((check) => check.label),
    ),
  ]);
}

const saveCsv = () =>
  attempt(async () => {
    const href = URL.createObjectURL(await (await request(`/api/history.csv?${query()}`)).blob());
    html("a", { href, download: "rolls.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
