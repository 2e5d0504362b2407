// Draws a roll, for the phone and the overlay alike. The words all come from the tower's view.

import { COLOURS, MARKS, SHAPES } from "/look/shapes.js";
import { html, svg } from "./dom.js";

const polygon = (points, attributes) => svg("polygon", { points: points.join(" "), ...attributes });

export const mark = (name) =>
  svg("svg", { class: "mark", viewBox: "-1.1 -1.1 2.2 2.2", "aria-hidden": "true" }, polygon(MARKS[name]));

export const verdictMark = (verdict) => mark({ better: "up", worse: "down" }[verdict] ?? "star");

export const kindWords = (kind) => (kind === "d100" ? "tens die" : kind);

export const outcomeOf = (result) => ({ true: "success", false: "failure", null: "total" })[result.success];

export const outcomeMark = (result) => result.success !== null && mark(result.success ? "tick" : "cross");

function isLight(colour) {
  const [red, green, blue] = colour.match(/\w\w/g).map((part) => parseInt(part, 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140;
}

/** A die in its shape and colour. With no face it is an outline: a die still to be thrown. */
export function dieShape({ kind, colour, face }) {
  const shape = SHAPES[kind];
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
    svg("text", { ...lettering, dy: "0.36em" }, face ?? kind.replace("d100", "00")),
  );
}

export const dieName = (die) => die.name ?? [die.colour, kindWords(die.kind)].filter(Boolean).join(" ");

const dieWords = (die) => [`${dieName(die)} showing ${die.face}`, die.role, die.note].filter(Boolean).join(", ");

/** `onpick(place)` makes each die that can be corrected a button. */
export function diceRow(dice, onpick) {
  const tile = (die, place) => {
    const parts = [
      html(
        "span.faces",
        dieShape({ ...die, face: die.use === "unsure" ? `${die.face}?` : die.face }),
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
  return (
    dice.length > 0 &&
    html(`div.dice.${dice.length > 2 ? "several" : ""}.${dice.length > 6 ? "many" : ""}`, dice.map(tile))
  );
}

export function resultCard(result, label = result.mark) {
  const notes = [...result.notes, label].filter(Boolean);
  return html(
    `div.card.result.${outcomeOf(result)}`,
    html(
      "p.who",
      [result.player, result.preset, result.check].filter(Boolean).map((words) => html("bdi", words)),
    ),
    html("p.number", result.number),
    html("h2.headline", outcomeMark(result), result.headline),
    html("p.working", result.working),
    notes.length > 0 &&
      html(
        "p.notes",
        notes.map((note) => html("span", note)),
      ),
  );
}

export function rerollCard(view) {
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
  );
}

export const verdictLine = (opportunity) =>
  html(`h3.verdict.${opportunity.verdict}`, verdictMark(opportunity.verdict), opportunity.text);
