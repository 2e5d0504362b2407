// The live table.

import { drawPanel, panelButtons } from "./activity.js";
import { drawBooth } from "./booth.js";
import { turnButtons, turnData } from "./characters.js";
import { copyButton } from "./copy.js";
import { button, byId, html, redraw } from "./dom.js";
import { drawPhoto, photoButton, photoPart } from "./photo.js";
import {
  diceRow,
  dieShape,
  kindWords,
  prospectsRow,
  rerollCard,
  resultCard,
  score,
  tallyLine,
  verdictLine,
  verdictMark,
} from "./roll.js";
import { command, isMine, mayActFor, runsTable, session } from "./session.js";
import { checkSheet, correctSheet, effectSheet, playerSheet, typeSheet } from "./sheets.js";

const UNPICKED_SHOWN = 3;

const parts = Object.fromEntries(
  ["panel", "stage", "dice", "prospects", "choices", "copy", "unpicked", "reminders", "recent"].map((name) => [name, html("div.part")]),
);
byId("table").append(...Object.values(parts));
parts.stage.after(photoPart);

/** Above the buttons, so that they stay put while results come and go. */
export function drawTurn(view, onTable) {
  const playing = onTable && session.phone && !(view.panel || view.convention || view.doubt || view.phase === "secret");
  redraw(byId("turn"), playing && [session.phone, turnData(view)], () => playing && turnButtons(view));
}

/** What a screen reader says when the view changes. */
export function spoken(view) {
  if (view.phase === "attract") return "";
  if (view.panel) return [view.panel.title, ...view.panel.lines, ...view.panel.warnings].join(" ");
  if (view.result) return [view.result.player, view.result.summary, view.result.mark].filter(Boolean).join(" ");
  const again = view.phase === "reroll" && `${view.again.headline} ${view.again.times || ""}`.trim();
  return [view.phase === "ready" && view.check.text, again, view.ask?.text, view.prompt]
    .filter(Boolean)
    .join(". ");
}

export function drawHeading({ check, player, phase }) {
  const playing = check.text && !["secret", "activity"].includes(phase);
  redraw(byId("heading"), [check, player, playing], () =>
    playing
      ? [
          html(
            "div",
            html("h1", check.name || check.label || check.text),
            html(
              "p",
              [player, check.name || check.label ? check.text.replace(` # ${check.label}`, "") : check.goal].filter(Boolean).map((words) => html("bdi", words)),
            ),
          ),
          check.chance && html("p.chance", html("b", check.chance), html("span", "chance")),
        ]
      : html("h1", "Dice tower"),
  );
}

export function drawTable(view) {
  const paired = runsTable() && view.phase !== "attract";
  const draw = (name, data, build) => redraw(parts[name], [data, session.phone, paired, !view.panel], () => !view.panel && build());
  drawPanel(parts.panel, view.panel);
  drawPhoto(view);
  const changed = draw(
    "stage",
    [view.phase, view.result, view.prompt, view.wanted, view.ask, view.check, view.again, view.tally],
    () => stage(view),
  );
  if (changed && view.phase !== "attract") byId("table").parentElement.scrollTop = 0;
  draw("dice", view.tag, () => diceRow(view.dice, paired && ((place) => correctSheet(view, place))));
  draw("prospects", view.prospects, () => prospectsRow(view.prospects));
  draw("choices", [view.opportunities, view.tag], () =>
    view.opportunities.map((each, place) => opportunityCard(each, place, view.result && mayActFor(view.result.player) && view.result)),
  );
  const canCopy = view.result && !view.convention;
  draw("copy", canCopy && view.tag, () => canCopy && copyButton(view, view.simulated));
  draw("unpicked", view.unpicked, () =>
    view.unpicked
      .filter(({ result }) => view.phase !== "attract" && mayActFor(result.player))
      .slice(0, UNPICKED_SHOWN)
      .map(unpicked),
  );
  draw("reminders", [view.reminders, view.tag], () => view.reminders.map((each) => reminder(each, view)));
  drawBooth(view, parts.recent);
  const earlier = view.recent.filter((result) => result.roll !== view.result?.roll).slice(0, 5);
  draw(
    "recent",
    earlier,
    () =>
      earlier.length > 0 && [
        html("h2", "Before"),
        html(
          "ol.rolls",
          earlier.map((each) => html("li", rollLine(each))),
        ),
      ],
  );
}

function stage(view) {
  const example = view.convention?.example && html("p.example", "Example: not a real roll");
  if (view.result) return [example, resultCard(view.result)];
  if (view.phase === "reroll" || (view.phase === "attract" && view.again)) return [example, rerollCard(view)];
  if (view.ask) return html("div.card.ask", html("h2.headline", view.ask.text), html("p.working", view.prompt), tallyLine(view.tally));
  const wanted = view.wanted
    .slice(0, view.tally || view.prospects.length ? 0 : 12)
    .map((die) => html("div.die", dieShape({ ...die, blank_face: die.name }), die.role && html("span.caption", die.role)));
  return [
    example,
    html(
      "div.card.prompt",
      wanted.length > 0 && html(`div.dice.${wanted.length > 3 ? "many" : ""}`, { "aria-hidden": "true" }, wanted),
      html("h2.headline", view.prompt),
      tallyLine(view.tally),
      !view.dice.length && view.check.expected && html("p.working", view.check.expected),
      view.check.warning && html("p.working", view.check.warning),
    ),
  ];
}

function unpicked({ result, place, opportunity }) {
  const from = `From ${[result.player, result.check].filter(Boolean).join(", ")}: ${result.working}`;
  return opportunityCard(opportunity, place, result, html("small", from));
}

/** With `roll`, its result, the effect can be picked. */
export function opportunityCard(each, place, roll, origin) {
  if (!each.verdict) return null;
  const offer =
    !each.picked &&
    !roll &&
    html(
      "ul.effects",
      each.effects.map((effect) => html("li", effect.text)),
    );
  const words = each.picked ? "Change" : "Pick";
  const pick =
    roll &&
    each.effects.length > 0 &&
    button(words, () => effectSheet(each, place, roll), { "aria-label": `${words} the effect: ${each.text}` });
  return html(
    `div.card.row.opportunity.${each.verdict}`,
    html("div", verdictLine(each), each.picked && html("p", each.picked.text), offer, origin),
    pick,
  );
}

function reminder({ id, text, opportunity, applied, offer, player }, seen) {
  const act = (words, name) =>
    button(words, () => command(`reminder/${name}`, { reminder: id }, seen), {
      look: "quiet",
      "aria-label": `${words}: ${text}`,
    });
  return html(
    "div.card.reminder",
    html(
      "p",
      html(`span.verdict.${opportunity}`, verdictMark(opportunity)),
      html("span", text, applied && html("small", " (next roll)")),
    ),
    mayActFor(player) && html("div.buttons", runsTable() && !applied && !offer && act("Apply", "apply"), act("Dismiss", "dismiss")),
  );
}

export function rollLine(result, ...more) {
  const details = [...result.details, ...more].filter(Boolean);
  return [
    score(result),
    html(
      "span.about",
      html(
        "span.who",
        [result.player, result.preset || result.label || result.check].filter(Boolean).map((words) => html("bdi", words)),
      ),
      html("small", details.join(" · ")),
    ),
  ];
}

/** On a player's phone, the first of their Opportunities that has no effect, even from before the roll on show. */
function ownPick(view) {
  const onShow = view.result ? view.opportunities.map((opportunity, place) => ({ result: view.result, place, opportunity })) : [];
  const due = [...onShow, ...view.unpicked].find(({ result, opportunity }) => isMine(result.player) && !opportunity.picked);
  return due && button("Pick effect", () => effectSheet(due.opportunity, due.place, due.result), { look: "main" });
}

export function tableButtons(view) {
  if (!session.phone) return [];
  const offers = view.reminders
    .filter(({ offer }) => offer && mayActFor(view.player))
    .slice(0, 1)
    .map(({ id, offer, player }) =>
      button([offer, player && `from ${player}`].filter(Boolean).join(", "), () => command("reminder/apply", { reminder: id }, view), {
        look: "main",
      }),
    );
  if (!runsTable()) {
    if (view.panel || view.convention || view.phase === "secret") return [];
    const free = !isMine(view.player);
    const extras = view.extras
      .filter(({ asks }) => !asks && isMine((view.result ?? view).player))
      .map(({ label, name }) => button(label, () => command(name, undefined, view), { look: "quiet" }));
    return [[...offers, ownPick(view)], extras, [free && button("My turn, same check", () => command("turn", {}, null))]];
  }
  if (view.panel) return [panelButtons(view)];
  const send = (label, name, look, attributes) =>
    button(label, () => command(name, undefined, view), { look, ...attributes });
  if (view.phase === "secret") return [[...view.extras.map(({ label, name }) => send(label, name)), send(view.end_secret, "secret/end", "quiet")]];
  const { doubt } = view;
  const unsure = doubt && view.dice[doubt.die];
  const settle = doubt && [
    doubt.confirm &&
      send(doubt.confirm, "confirm", "main", {
        "aria-label": `Confirm that the ${kindWords(unsure.kind)} shows ${unsure.face}`,
      }),
    button(doubt.correct, () => correctSheet(view, doubt.die)),
    send(doubt.leave_out, "leave-out"),
  ];
  const secret = view.secret && [
    view.result && send("Reveal", "secret/reveal", "main"),
    send(view.end_secret, "secret/end"),
  ];
  return [
    offers,
    settle || [],
    view.extras.map(({ label, name, detail, asks }) =>
      send([label, asks && html("small", detail)], name, "quiet", { title: detail }),
    ),
    secret || [],
    [
      button("Check", () => checkSheet()),
      button("Player", () => playerSheet()),
      button("Type", typeSheet, { "aria-label": "Type a roll" }),
      photoButton(),
      send(view.undo, "undo", "", { disabled: !view.can_undo }),
    ],
  ];
}
