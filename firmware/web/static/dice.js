// Is each die fair, and which dice has the tower been taught?

import { FACES } from "/look/shapes.js";
import { histogram } from "./charts.js";
import { button, byId, counted, field, form, html, redraw, typing } from "./dom.js";
import { read } from "./link.js";
import { dieName, dieShape, kindWords } from "./roll.js";
import { askFirst, attempt, command, commandAndClose, openSheet, runsTable, session } from "./session.js";

const VERDICTS = { biased: "Biased", fair: "Fair", undecided: "Not yet known" };

const taughtPart = html("div.part");
const fairnessPart = html("div.part");
byId("dice").append(fairnessPart, taughtPart);
let loadedAt = null;
let taught = [];

export const diceButtons = (view) =>
  runsTable()
    ? [[button("Test one die", () => begin("throw-one-die")), !view.simulated && button("Teach a die", teachSheet)]]
    : [];

export function drawDice(view, logChanges) {
  const now = JSON.stringify([logChanges, view.panel?.lines]); // an activity's throws make no events
  if (loadedAt !== now) attempt(load);
  loadedAt = now;
}

async function load() {
  const [reports, dice] = await Promise.all([read("/api/fairness"), read("/api/taught")]);
  taught = dice;
  const paired = runsTable();
  redraw(fairnessPart, [reports, paired], () => [
    html("h2", "Is it fair?"),
    reports.length ? reports.map(fairness) : html("p.quiet", "No real throws yet. Typed and demo rolls do not count."),
  ]);
  redraw(taughtPart, [taught, paired], () => [
    html("h2", "Taught dice"),
    taught.length
      ? taught.map((die) => taughtDie(die, paired))
      : html("p.quiet", "None yet. Teach a die whose faces the tower cannot read."),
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

function taughtDie(die, paired) {
  const forget = () =>
    askFirst(
      `Forget ${die.name}?`,
      "Forget it",
      async () => (await command("taught/forget", { name: die.name }, null)) && attempt(load),
    );
  const about = [dieName({ ...die, name: null }), die.whole_set && "one face of a set", die.missing.length > 0 && `not taught: ${die.missing.join(", ")}`];
  return html(
    "div.card.row",
    html("img.thumb", { src: `/api/taught/picture?${new URLSearchParams({ name: die.name })}`, alt: "" }),
    html("span.about", html("b", die.name), html("small", about.filter(Boolean).join(" · "))),
    paired && !session.view.simulated && button("Forget", forget, { look: "quiet", "aria-label": `Forget ${die.name}` }),
  );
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
