// Draws a roll, for the phone and the overlay alike. The words all come from the tower's view.

import { COLOURS, MARKS, SHAPES, TONE_MARKS } from "/look/shapes.js";
import { html, svg } from "./dom.js";

const polygon = (points, attributes) => svg("polygon", { points: points.join(" "), ...attributes });

export const mark = (name) =>
  svg("svg", { class: "mark", viewBox: "-1.1 -1.1 2.2 2.2", "aria-hidden": "true" }, polygon(MARKS[name]));

export const verdictMark = (verdict) => mark({ better: "up", worse: "down" }[verdict] ?? "star");

export const kindWords = (kind) => (kind === "d100" ? "tens die" : kind);

export const toneMark = ({ tone }) => TONE_MARKS[tone] && mark(TONE_MARKS[tone]);

/** The number with its mark, for a list of rolls. */
export const score = (result) => html(`span.score.${result.tone}`, result.figure, toneMark(result));

const BADGES = { hit: "tick", again: "star", reroll: "turn", critical: "spark", fumble: "bolt" };

function isLight(colour) {
  const [red, green, blue] = colour.match(/\w\w/g).map((part) => parseInt(part, 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140;
}

/** A die in its shape and colour. With no face it is an outline: a die still to be thrown. */
export function dieShape({ kind, colour, face, any_size, blank_face }) {
  const shape = any_size ? { ...SHAPES.d12, outline: MARKS.dot, face: MARKS.dot } : SHAPES[kind];
  const body = COLOURS[colour ?? "plain"];
  const blank = face === undefined && !colour;
  // Drawn 50 times larger, since browsers round very small font sizes up.
  const lettering = { y: shape.number_down * 100, "font-size": shape.number_size * (face === undefined ? 58 : 92) };
  return svg(
    "svg",
    {
      class: `shape ${blank ? "blank" : isLight(body) ? "light" : "dark"}`,
      viewBox: "-54 -54 108 108",
      "aria-hidden": "true",
    },
    svg(
      "g",
      { transform: "scale(50)" },
      polygon(shape.outline, { class: "rim", fill: body }),
      !blank && [polygon(shape.outline, { class: "sides" }), polygon(shape.face, { fill: body })],
    ),
    svg("text", { ...lettering, dy: "0.36em" }, face ?? blank_face ?? kind.replace("d100", "00")),
  );
}

export const dieName = (die) => die.name ?? [die.colour, kindWords(die.kind)].filter(Boolean).join(" ");

const dieWords = (die) => [`${dieName(die)} showing ${die.face}`, die.role, die.note || die.mark].filter(Boolean).join(", ");

/** `onpick(place)` makes each die that can be corrected a button. */
export function diceRow(dice, onpick) {
  const tile = (die, place) => {
    const parts = [
      html(
        "span.faces",
        dieShape({ ...die, ...(["miss", "reroll", "dropped"].includes(die.mark) && { colour: "spent" }), face: die.use === "unsure" ? `${die.face}?` : die.face }),
        BADGES[die.mark] && html(`span.pin.pin-${die.mark}`, mark(BADGES[die.mark])),
        die.picture_url && html("img", { src: die.picture_url, alt: "" }),
      ),
      html("span.caption", [die.role || die.name || kindWords(die.kind), die.note].filter(Boolean).join(" · ")),
    ];
    return onpick && die.values.length
      ? html(
          `button.die.${die.use}`,
          { type: "button", "aria-label": `Correct the ${dieWords(die)}`, onclick: () => onpick(place) },
          parts,
        )
      : html(`div.die.${die.use}`, { role: "img", "aria-label": dieWords(die) }, parts);
  };
  const sorted = dice.map((die, place) => ({ die, place })).sort((a, b) => a.die.position - b.die.position);
  const parts = [...new Set(sorted.map(({ die }) => die.part))].map((part) =>
    sorted.filter(({ die }) => die.part === part).map(({ die, place }) => tile(die, place)),
  );
  const crowd = [dice.length > 2 && "several", dice.length > 6 && "many", dice.length > 12 && "crowd"].filter(Boolean);
  const shown = parts.length > 2 ? parts.map((tiles) => html("div.handful", tiles)) : parts;
  return dice.length > 0 && html(["div.dice", ...crowd].join("."), shown);
}

const partTile = (part, named) =>
  html(
    `li.${part.tone}`,
    named && html("span", html("bdi", part.label), html("small", part.words)),
    html("b", toneMark(part), part.figure),
  );

const tappable = (spec, onclick, label, ...content) =>
  onclick ? html(`button.${spec}`, { type: "button", onclick, "aria-label": label }, content) : html(`p.${spec}`, content);

const inForce = ({ verdict, label, meaning }) =>
  html(`p.lean.${verdict}`, html("b", verdictMark(verdict), label), meaning && html("span", meaning));

function opportunityLine(each, place, onpick) {
  const words = each.picked ? "Change" : "Pick";
  return tappable(
    `lean.${each.verdict}`,
    onpick && (() => onpick(each, place)),
    `${words} the effect: ${each.text}`,
    html("b", verdictMark(each.verdict), each.text),
    each.picked ? html("span", each.picked.text) : onpick && html("u", "Pick"),
  );
}

const rung = ({ label, passed }, onrung) =>
  tappable(
    passed ? "success" : "failure",
    onrung && (() => onrung(label)),
    `${label}: ${passed ? "passes" : "fails"}`,
    mark(passed ? "tick" : "cross"),
    label,
  );

/** `live` has what only the roll on show has: its Opportunities, a near miss, and what a tap on them does. */
export function resultCard(result, label = result.mark, live = {}) {
  const notes = [...result.remarks, label].filter(Boolean);
  const { banner, parts, figure } = result;
  const named = parts.length === 1 || parts.some((part) => part.label !== parts[0].label);
  return html(
    `div.card.result.${result.tone}.${parts.length > 2 ? "shared" : ""}`,
    html(
      "p.who",
      [result.player, result.title, result.subtitle].filter(Boolean).map((words) => html("bdi", words)),
    ),
    result.in_force.map(inForce),
    banner && html("h2.headline.moment", toneMark(result), banner),
    html("p.number", result.caption && html("span.of", result.caption, " "), figure || toneMark(result)),
    result.verdict && html("h2.headline", figure && !banner && toneMark(result), result.verdict),
    parts.length < 3 && result.working !== figure && html("p.working", result.working),
    parts.length > 0 &&
      html(
        `ul.parts.${named ? "named" : ""}`,
        parts.map((part) => partTile(part, named)),
      ),
    notes.length > 0 &&
      html(
        "p.notes",
        notes.map((note) => html("span", note)),
      ),
    result.ladder.length > 0 && html("div.ladder", result.ladder.map((each) => rung(each, live.onrung))),
    live.nearMiss && html("p.near-miss", live.nearMiss),
    live.opportunities?.map((each, place) => each.verdict && opportunityLine(each, place, live.onpick)),
  );
}

export const tallyLine = (tally) => tally && html("p.tally", tally.so_far && html("b", tally.so_far), html("span", tally.count));

export const prospectsRow = (prospects) =>
  prospects.length > 0 &&
  html(
    "ul.prospects",
    prospects.map((each) =>
      html(
        "li",
        dieShape(each),
        html("span.name", each.name),
        html("b", each.chance),
        html("span", each.caption, " ", html("strong", each.quality)),
        html("span", each.best),
      ),
    ),
  );

/** With `judged`, it also lists the Opportunities so far. */
export function rerollCard(view, judged = false) {
  const { headline, times } = view.again;
  return html(
    "div.card.reroll",
    times > 0 &&
      html(
        "p.stars",
        Array.from({ length: Math.min(times, 8) }, () => mark("star")),
      ),
    html("h2.headline", headline, times > 1 && html("span.times", ` ×${times}`)),
    html("p.working", view.prompt),
    view.tally?.so_far && html("p", view.tally.so_far),
    judged && view.opportunities.map((each) => each.verdict && opportunityLine(each)),
  );
}

export const verdictLine = (opportunity) =>
  html(`h3.verdict.${opportunity.verdict}`, verdictMark(opportunity.verdict), opportunity.text);
