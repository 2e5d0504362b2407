// Which dice does the tower know, and is each one fair?

import { FACES } from "/look/shapes.js";
import { histogram } from "./charts.js";
import { button, byId, counted, field, form, html, redraw, typing } from "./dom.js";
import { read } from "./link.js";
import { dieName, dieShape, kindWords } from "./roll.js";
import { askFirst, attempt, command, commandAndClose, openSheet, runsTable, session } from "./session.js";

const VERDICTS = { biased: "Biased", fair: "Fair", undecided: "Not yet known" };
const LEARNING_MS = 2000; // a new die is stored a moment after its roll

const taughtPart = html("div.part");
const fairnessPart = html("div.part");
byId("dice").append(taughtPart, fairnessPart);
let loadedAt = null;
let reload;
let taught = [];

export const diceButtons = (view) =>
  runsTable()
    ? [[button("Test one die", () => begin("throw-one-die")), !view.simulated && button("Teach a die", teachSheet)]]
    : [];

export function drawDice(view, logChanges) {
  const now = JSON.stringify([logChanges, view.panel?.lines]); // an activity's throws make no events
  if (loadedAt !== now) {
    attempt(load);
    clearTimeout(reload);
    reload = setTimeout(() => load().catch(() => {}), LEARNING_MS);
  }
  loadedAt = now;
}

async function load() {
  const [reports, dice] = await Promise.all([read("/api/fairness"), read("/api/taught")]);
  taught = dice.sort((one, other) => other.throws - one.throws);
  const paired = runsTable();
  redraw(fairnessPart, [reports, paired], () => [
    html("h2", "Is it fair?"),
    reports.length ? reports.map(fairness) : html("p.quiet", "No real throws yet. Typed and demo rolls do not count."),
  ]);
  redraw(taughtPart, [taught, paired], () => [
    html("h2", "Your dice"),
    taught.length
      ? taught.map((die) => taughtDie(die, paired))
      : html("p.quiet", "None yet. The tower learns each die as you play."),
  ]);
}

export async function begin(activity, body) {
  if (await commandAndClose(`activity/${activity}`, body, null)) location.hash = "table";
}

const percent = (share) => `${(share * 100).toFixed(1)}%`;
const unfolded = new Map();

function fairness(report, place) {
  const faces = report.faces.map(
    (face) => `${face.value}: ${counted(face.count, "time")}, ${percent(face.low)} to ${percent(face.high)}`,
  );
  const columns = report.faces.map((face) => ({ ...face, label: face.value, height: face.share }));
  const remember = (event) => unfolded.set(report.die, event.target.open);
  return html(
    "details.card",
    { open: unfolded.get(report.die) ?? place === 0, ontoggle: remember },
    html(
      "summary.row",
      dieShape(report),
      html("span.about", html("b", report.die), html("small", counted(report.throws, "throw"))),
      html(`span.badge.${report.verdict}`, VERDICTS[report.verdict]),
    ),
    html("p", report.text),
    histogram(columns, `Each face's count, and the range of its true chance. ${faces.join(". ")}`, report.fair_share),
    html(
      "p.quiet",
      `Each whisker is where that face's true chance lies. A fair die's is the dashed line, ${percent(report.fair_share)}.`,
    ),
    report.notes.map((note) => html("p.quiet", note)),
    runsTable() &&
      report.test &&
      html(
        "div.buttons",
        button("Resume this test", () => begin("throw-one-die", { resume: report.test }), { look: "quiet" }),
      ),
  );
}

const portrait = (die) =>
  html("img.thumb", { src: `/api/taught/picture?${new URLSearchParams({ name: die.name })}`, alt: "", loading: "lazy" });

function about(die) {
  const facts = [
    !die.met_in_play && dieName({ ...die, name: null }),
    die.whole_set && "one face of a set",
    die.difficulty ? "difficulty die" : die.owner && `${die.owner}'s`,
    `${counted(die.throws, "throw")}, ${counted(die.asks, "ask")}`,
  ];
  return html("span.about", html("b", die.name), html("small", facts.filter(Boolean).join(" · ")));
}

function taughtDie(die, paired) {
  const mayChange = paired && !session.view.simulated && !session.view.convention;
  const edit = button("Edit", () => dieSheet(die), { look: "quiet", "aria-label": `Edit ${die.name}` });
  return html("div.card.row", portrait(die), about(die), mayChange && edit);
}

function dieSheet(die) {
  const change = async (action, body) =>
    (await commandAndClose(`taught/${action}`, { name: die.name, ...body }, null)) && attempt(load);
  const name = typing({ required: true, maxlength: 40, autocapitalize: "sentences", value: die.met_in_play ? "" : die.name });
  const twins = taught.filter((other) => other.kind === die.kind && other.name !== die.name);
  twins.sort((one, other) => (other.colour === die.colour) - (one.colour === die.colour));
  const merge = (other) =>
    html(
      "div.card.row",
      portrait(other),
      about(other),
      button("Merge", () => change("merge", { into: other.name }), { look: "quiet", "aria-label": `Merge with ${other.name}` }),
    );
  openSheet(die.name, [
    html("div.row", portrait(die), die.missing.length > 0 && html("p.quiet", `No picture yet of ${die.missing.join(", ")}.`)),
    form(() => change("rename", { new: name.value }), field("Its name", name), html("button.main", { type: "submit" }, "Name it")),
    button("Forget it", () => askFirst(`Forget ${die.name}?`, "Forget it", () => change("forget")), { look: "quiet" }),
    twins.length > 0 && [html("h3", "Is it the same die as one of these?"), twins.map(merge)],
  ]);
}

function teachSheet() {
  const name = typing({ maxlength: 40, autocapitalize: "sentences" });
  function teach(kind) {
    const wanted = name.value.trim();
    const known = taught.find((die) => die.name.localeCompare(wanted, undefined, { sensitivity: "accent" }) === 0);
    if (!known) return begin("teach", { name: wanted, kind });
    askFirst(
      `A die is already called ${known.name}`,
      "It is that die: teach it again",
      () => begin("teach", { name: known.name, kind, again: true }),
      "Teaching it again replaces its pictures. Another die needs another name.",
    );
  }
  const choice = (kind) =>
    button([dieShape({ kind }), html("span.unseen", kindWords(kind))], () => teach(kind), { look: "kind" });
  openSheet("Teach a die", [
    form(() => name.blur(), field("Its name, if you like", name)),
    html("p", "Which kind is it?"),
    html("div.keypad", Object.keys(FACES).map(choice)),
  ]);
}
