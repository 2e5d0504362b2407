// The live table.

import { drawPanel, panelButtons } from "./activity.js";
import { drawBooth } from "./booth.js";
import { canRoll, turnButtons, turnData } from "./characters.js";
import { copyButton } from "./copy.js";
import { button, byId, html, redraw } from "./dom.js";
import { fitted } from "./fit.js";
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

const partsNamed = (...names) => Object.fromEntries(names.map((name) => [name, html(`div.part.${name}-part`)]));

// The first screen is the result's. The rows that pass the turn sit at its foot, and give way when it needs the room.
const first = partsNamed("stage", "details", "dice", "prospects");
const rest = partsNamed("odds", "choices", "copy", "unpicked", "reminders", "recent");
const parts = { ...partsNamed("panel"), ...first, ...rest };
const turnPart = html("div.part", { id: "turn", role: "group", "aria-label": "Turn" });
byId("table").append(parts.panel, html("div.first", Object.values(first), turnPart), ...Object.values(rest));
parts.stage.after(photoPart);
const fitStage = fitted(parts.stage);
let thrown = null;

function drawTurn(view) {
  const playing = session.phone && !(view.panel || view.convention || view.phase === "secret");
  redraw(turnPart, playing && [session.phone, turnData(view)], () => playing && turnButtons(view));
}

/** What a screen reader says when the view changes. */
export function spoken(view) {
  if (view.phase === "attract") return "";
  if (view.panel) return [view.panel.title, ...view.panel.lines, ...view.panel.warnings].join(" ");
  if (view.result) return [view.result.player, view.result.summary, view.result.mark].filter(Boolean).join(" ");
  const again = view.phase === "reroll" && `${view.again.headline} ${view.again.times || ""}`.trim();
  return [view.phase === "ready" && view.check.text, again, view.ask?.text, view.ask?.question, view.prompt]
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
            html("h1", check.title),
            html(
              "p",
              [player, check.subtitle || check.goal].filter(Boolean).map((words) => html("bdi", words)),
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
  drawTurn(view);
  draw("stage", [view.phase, view.result, view.prompt, view.wanted, view.ask, view.check, view.again, view.tally, view.tag], () => stage(view));
  draw("details", [view.details, view.extras, view.tag], () => detailButtons(view));
  draw("dice", view.tag, () => diceRow(view.dice, paired && ((place) => correctSheet(view, place))));
  // Beside a result, the next roll's odds give way to the rows that pass the turn.
  const hasResult = Boolean(view.result);
  draw("prospects", [view.prospects, hasResult], () => !hasResult && prospectsRow(view.prospects));
  draw("odds", [view.prospects, hasResult], () => hasResult && prospectsRow(view.prospects));
  draw("choices", [view.opportunities, view.tag], () =>
    view.result && !mayActFor(view.result.player) && view.opportunities.filter((each) => !each.picked).map((each) => opportunityCard(each)),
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
  fitStage();
  // A tap may come from far down the page, and leaves it there. Only dice bring it back to the top.
  const dice = JSON.stringify([view.dice.map((die) => [die.value, die.picture_id]), view.ask]);
  if (dice !== thrown && (view.dice.length || view.ask) && view.phase !== "attract") byId("table").parentElement.scrollTop = 0;
  thrown = dice;
}

/** Whether this phone may do one of the view's actions. */
const mayDo = (view) => (action) => runsTable() || (action.roller_may && isMine((view.result ?? view).player));

const doAction = ({ name, body }, view) => command(name, body.length ? Object.fromEntries(body) : undefined, view);

const actionButton = (view, look) => (action) =>
  button([action.label, action.asks && html("small", action.detail)], () => doAction(action, view), { look, title: action.detail });

const isRung = (view) => (action) => view.result?.ladder.some(({ label }) => label === action.label);

/** A difficulty is named on the result itself. Everything else that one tap adds is in a row beneath. */
function detailButtons(view) {
  const details = view.convention ? [] : view.details.filter((each) => !isRung(view)(each));
  const [questions, extras] = [true, false].map((asks) => view.extras.filter((each) => each.asks === asks).filter(mayDo(view)));
  const offers = [...extras, ...details.filter(mayDo(view))];
  return [
    questions.map(actionButton(view, "quiet")),
    offers.length > 0 && html("div.chips", { role: "group", "aria-label": "Details" }, offers.map(actionButton(view, "quiet"))),
  ];
}

function liveResult(view) {
  const { result } = view;
  const rungs = view.details.filter(isRung(view)).filter(mayDo(view));
  const mayPick = !view.convention?.visitor && view.phase !== "attract" && mayActFor(result.player);
  return resultCard(result, result.mark, {
    opportunities: view.opportunities,
    nearMiss: !view.convention && view.near_miss,
    onrung: rungs.length > 0 && ((label) => doAction(rungs.find((each) => each.label === label), view)),
    onpick: mayPick && ((each, place) => effectSheet(each, place, result)),
  });
}

function askCard({ ask, prompt, tally, convention }) {
  const question = !convention && ask.question;
  return html("div.card.ask", html("h2.headline", ask.text), question && html("h3", question), html("p.working", prompt), tallyLine(tally));
}

function stage(view) {
  const example = view.convention?.example && html("p.example", "Example: not a real roll");
  if (view.result) return [example, liveResult(view)];
  if (view.phase === "reroll" || (view.phase === "attract" && view.again)) return [example, rerollCard(view, true)];
  if (view.ask) return askCard(view);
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
        [result.player, result.title].filter(Boolean).map((words) => html("bdi", words)),
      ),
      html("small", details.join(" · ")),
    ),
  ];
}

/** On a player's phone, the first of their earlier Opportunities that has no effect. */
function ownPick(view) {
  const due = view.unpicked.find(({ result }) => isMine(result.player));
  return due && button("Pick effect", () => effectSheet(due.opportunity, due.place, due.result), { look: "main" });
}

/** One row stays under the thumb. A second comes only while the tower is asking something. */
export function tableButtons(view) {
  if (!session.phone) return [];
  const isDetail = ({ id }) => view.details.some(({ body }) => Object.fromEntries(body).reminder === id);
  const offers = view.reminders
    .filter((each) => each.offer && mayActFor(view.player) && !isDetail(each))
    .slice(0, 1)
    .map(({ id, offer, player }) =>
      button([offer, player && `from ${player}`].filter(Boolean).join(", "), () => command("reminder/apply", { reminder: id }, view), {
        look: "main",
      }),
    );
  const answers = view.convention ? [] : view.answers.filter(mayDo(view)).map(actionButton(view, "main"));
  if (!runsTable()) {
    if (view.panel || view.convention || view.phase === "secret") return [];
    const sameCheck = () => command("turn", { same_check: true }, view);
    const mayTake = !isMine(view.player) && !view.can_cancel && canRoll(view);
    return [answers, [...offers, ownPick(view), isMine(view.player) && photoButton(), mayTake && button("My turn, same check", sameCheck)]];
  }
  if (view.panel) return [[view.panel.photo && photoButton(), ...panelButtons(view)]];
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
    settle || (answers.length ? answers : offers),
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
