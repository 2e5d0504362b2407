// Convention mode on a phone: the visitor's round and score above the roll, and the day's scores below it.
// A name is sent with its score's id, so it reaches that score whatever is thrown while the host types.

import { bars } from "./charts.js";
import { button, byId, counted, field, form, html, redraw, typing } from "./dom.js";
import { read } from "./link.js";
import { verdictMark } from "./roll.js";
import { attempt, command, commandAndClose, openSheet, runsTable, session } from "./session.js";

const LISTED_SCORES = 100;

const [visitorPart, nextPart, dayPart] = ["visitor", "next", "day"].map((name) => html(`div.part.booth-${name}`));

/** `last` is the part of the Table tab that the booth's story and figures go before. */
export function drawBooth(view, last) {
  const booth = view.panel ? null : view.convention;
  if (!visitorPart.isConnected) {
    byId("table").prepend(visitorPart);
    last.before(nextPart, dayPart);
  }
  byId("table").classList.toggle("challenge", Boolean(booth?.visitor));
  const draw = (part, names, build) => redraw(part, [runsTable(), booth && names.map((name) => booth[name])], () => booth && build(booth));
  draw(visitorPart, ["visitor", "progress", "marks", "felt"], visitorCard);
  draw(nextPart, ["heading", "lines", "scene", "offer", "effect"], nextCard);
  draw(dayPart, ["leaders", "latest", "rolls_today", "longest_chain", "histogram"], dayCard);
}

/** Whether names go to scores now. Under a check of the host's own, they go to rolls. */
export const hasScores = ({ convention }) => Boolean(convention?.visitor || (convention?.example && convention.latest));

const nameButton = (score, words) => button(words, () => nameSheet(score), { look: "quiet", "aria-label": `Name ${score.name}` });

const effectLine = (effect) => effect && html(`p.in-force.${effect.verdict}`, verdictMark(effect.verdict), effect.text);

function visitorCard({ visitor, progress, marks, felt }) {
  if (!visitor) return null;
  const mark = (passed) => html(`i.${passed === null ? "" : passed ? "passed" : "failed"}`);
  return [
    html(
      "div.row",
      html("div", html("b", html("bdi", visitor.name)), html("p", `${progress} · Score ${visitor.score}`)),
      runsTable() && nameButton(visitor, "Name"),
    ),
    html("div.marks", { role: "img", "aria-label": `${marks.filter(Boolean).length} passed` }, marks.map(mark)),
    effectLine(felt),
  ];
}

function nextCard({ heading, lines, scene, offer, effect }) {
  return html(
    "div.card",
    scene && html("small", scene),
    html("h2", heading),
    effectLine(effect),
    lines.map((line) => html("p", line)),
    offer && html("div.stack", effectLine(offer), offer.options.map((option) => effectOption(offer, option))),
  );
}

function effectOption({ roll, uid, opportunity }, { effect, text, story, goal }) {
  const words = [text, html("small", [story, goal].filter(Boolean).join(" · "))];
  return runsTable() ? button(words, () => command("effect", { roll, uid, opportunity, effect }, null)) : html("p.option", words);
}

function scoreRow(score) {
  const cells = [html("span", score.place || ""), html("bdi", score.name), html("b", String(score.score))];
  const row = runsTable() ? button(cells, () => nameSheet(score), { look: "line", title: "Name this score" }) : html("div", cells);
  return html("li", { "aria-current": score.current && "true" }, row);
}

const dayCard = (booth) =>
  html(
    "div.card",
    booth.leaders.length > 0 && [html("h3", booth.leaders_title), html("ol.leaders", booth.leaders.map(scoreRow))],
    runsTable() &&
      html(
        "div.buttons",
        button("All scores", scoresSheet, { look: "quiet" }),
        button("Start a scene", () => scenesSheet(booth.scenes), { look: "quiet" }),
      ),
    html("p.quiet", `${counted(booth.rolls_today, "roll")} today. Longest chain of 12s: ${booth.longest_chain}.`),
    bars(booth.histogram),
    html("a.link", { href: "/rules" }, "The rules, to take home"),
  );

function nameSheet({ id, name, score }) {
  const input = typing({ value: /^Visitor \d+$/.test(name) ? "" : name, maxlength: 40, autocapitalize: "words", enterkeyhint: "go" });
  const save = () => commandAndClose("booth/name", { score: id, name: input.value }, null);
  openSheet(`${name}, score ${score}`, form(save, field("Name", input), html("button.main", { type: "submit" }, "Save")));
  input.select();
  input.focus();
}

export const scoresSheet = () =>
  attempt(async () => {
    const playing = session.view.convention?.visitor;
    const finished = (await read("/api/booth/scores")).filter(({ id }) => id !== playing?.id);
    const scores = [playing, ...finished].filter(Boolean);
    const list = html("ol.leaders");
    const show = (words) => {
      const found = scores.filter(({ name }) => name.toLocaleLowerCase().includes(words.trim().toLocaleLowerCase()));
      list.replaceChildren(...found.slice(0, LISTED_SCORES).map(scoreRow));
    };
    const search = typing({ type: "search", oninput: () => show(search.value) });
    show("");
    openSheet("Name a score", [
      scores.length > 8 && field("Find a name or a number", search),
      scores.length ? list : html("p.quiet", "Nobody has played yet today."),
    ]);
  });

function scenesSheet(scenes) {
  const start = (words, body) => button(words, () => commandAndClose("booth/start", body, null));
  openSheet(
    "Start for a new visitor",
    html("div.stack", scenes.map(({ system, title }) => start(title, { system, scene: title })), start("Back to the idle screen", {})),
  );
}
