// The sheets of a paired phone: the check, the player, typed faces, corrections and effects.
// One that is given a `result` acts on that roll whatever has been thrown since.

import { hasScores, scoresSheet } from "./booth.js";
import { button, field, form, html, redraw, typing } from "./dom.js";
import { dieName, kindWords } from "./roll.js";
import { closeSheet, command, commandAndClose, openSheet, session, toast } from "./session.js";
import { restAll } from "./taps.js";

const submit = (label) => html("button.main", { type: "submit" }, label);

/** A sheet closes when what it would act on is no longer what it was opened for. */
const closeUnless = (scopeOf, view) => async (next) => {
  if (JSON.stringify(scopeOf(next)) === JSON.stringify(scopeOf(view))) return;
  const byThisPhone = document.body.classList.contains("pending");
  await closeSheet();
  if (!byThisPhone) toast("The table has moved on. Look again.");
};

/** A restore can give a roll's number to another roll, so an edit names its uid too. */
export const target = (result) => result && { roll: result.roll, uid: result.uid };

const thisRoll = (view) => view.tag;

/** The check and the player are for rolls to come, so a result may land meanwhile; but a half-done roll would be hit. */
const theGame = (view) => [view.secret, view.phase === "secret", view.can_cancel && view.tag];

export function checkSheet(result = null) {
  const { view } = session;
  const asked = result ? (result.roll === view.result?.roll ? "" : result.check) : view.check.asked;
  const set = (text) => commandAndClose("check", { text, ...target(result) }, result ? null : session.view);
  const input = typing({ value: asked, maxlength: 200, required: true, enterkeyhint: "go" });
  const choice = ({ label, detail }) =>
    button([label, detail && html("small", detail)], () => set(label), { "aria-pressed": String(label === asked) });
  openSheet(
    result ? "Which check was this roll?" : "Check",
    [
      result && about(result),
      html("div.choices", view.checks.map(choice)),
      form(() => set(input.value), field("Or write one, such as 2d6+3", input), submit("Set")),
      !result &&
        html(
          "div.buttons",
          view.result && button("Wrong check on this roll", () => checkSheet(view.result)),
          !view.secret && button("Roll in secret", () => commandAndClose("secret/begin", undefined, session.view)),
          view.can_cancel && button("Cancel this roll", () => commandAndClose("cancel", undefined, view)),
        ),
    ],
    !result && closeUnless(theGame, view),
  );
}

const about = ({ player, check, summary }) => html("p.quiet", [player, check, summary].filter(Boolean).join(" · "));

/** Too long for half the width of a small phone. */
const LONG_WORD = /\S{13}/;

export function playerSheet(result = null) {
  const { view } = session;
  if (!result && hasScores(view)) return scoresSheet();
  const current = (result ?? view).player;
  const set = (name) => commandAndClose("player", { name, ...target(result) }, result ? null : session.view);
  const forget = () => commandAndClose("player/forget", { name: current }, session.view);
  const input = typing({ maxlength: 40, required: true, autocapitalize: "words", enterkeyhint: "go" });
  const choice = (name) => button(name || "Nobody", () => set(name), { "aria-pressed": String(name === current) });
  openSheet(
    result ? "Whose roll was this?" : "Who is rolling?",
    [
      result && about(result),
      html(`div.choices.${view.players.some((name) => LONG_WORD.test(name)) ? "long" : ""}`, [...view.players, ""].map(choice)),
      form(() => set(input.value), field("Someone new", input), submit("Set")),
      !result &&
        html(
          "div.buttons",
          view.result && button("Wrong player on this roll", () => playerSheet(view.result)),
          view.claims.length > 0 && button("Whose dice?", () => claimSheet(view)),
          !view.secret && view.set_up_dice && button(view.set_up_dice.label, () => commandAndClose(view.set_up_dice.name, undefined, null)),
          view.added_players.includes(current) && button(`Remove ${current}`, forget, { look: "quiet" }),
        ),
    ],
    !result && closeUnless(theGame, view),
  );
}

function claimSheet(view) {
  const input = typing({ maxlength: 40, required: true, autocapitalize: "words", enterkeyhint: "go" });
  const choice = ({ name, label, body }) => button(label, () => commandAndClose(name, Object.fromEntries(body), view));
  openSheet(
    "Whose are the dice on show?",
    [
      html("div.choices", view.claims.map(choice)),
      form(() => commandAndClose("owner", { player: input.value }, view), field("Someone new", input), submit("Set")),
    ],
    closeUnless(thisRoll, view),
  );
}

const keypad = ({ kind, labels }, values, onpick, current) =>
  html(
    "div.keypad",
    { role: "group", "aria-label": `Faces of the ${kindWords(kind)}` },
    values.map((value, place) =>
      button(labels[place], () => onpick(value), {
        "aria-pressed": current === undefined ? null : String(value === current),
      }),
    ),
  );

/** For a die that the player picks: its kind, and then its face. */
function openKeypad(keypads, onpick, current) {
  const part = html("div.part");
  function show(kind) {
    const pad = keypads.find((each) => each.kind === kind);
    const choice = (each) => button(each.kind, () => show(each.kind), { "aria-pressed": String(each === pad) });
    redraw(part, [kind], () => [
      pad && keypad(pad, pad.values, (value) => onpick(value, kind), kind === current?.kind ? current.value : undefined),
      html("div.buttons.kinds", { role: "group", "aria-label": "Which die" }, keypads.map(choice)),
    ]);
  }
  show(current?.kind);
  return part;
}

export function typeSheet() {
  const pad = html("div.part");
  const input = typing({ required: true, enterkeyhint: "go" });
  const first = session.view;
  const typeAll = () => commandAndClose("faces", { text: input.value }, session.view);

  function follow(view) {
    const settled = view.result && view.result.roll !== first.result?.roll;
    if (settled || view.secret !== first.secret || !view.check.text) return closeSheet();
    const [die] = view.wanted;
    const again = view.phase === "reroll" && `${view.again.headline}! `;
    const typeOpen = (value, kind) => command("faces", { text: `${kind}=${value}` }, view);
    const anyDie = view.keypads.length > 0 && openKeypad(view.keypads, typeOpen, { kind: "d12" });
    const changed = redraw(
      pad,
      view.tag,
      () =>
        !die ? anyDie : [
          html(
            "p",
            again,
            die.keypads.length ? ["The", die.colour, "die of any size"].filter(Boolean).join(" ") : `The ${dieName(die)}`,
            die.role && ` (${die.role})`,
            view.wanted.length > 1 && `, then ${view.wanted.length - 1} more`,
          ),
          die.keypads.length
            ? openKeypad(die.keypads, typeOpen)
            : keypad(die, die.values, (value) => command("faces", { values: [value] }, view)),
        ],
    );
    if (changed) restAll();
  }

  const example = first.keypads.length ? "12 7, or d8=5 d10=7" : first.wanted.some((die) => die.keypads.length) ? "d8=5 7" : "12 7";
  openSheet("Type a roll", [form(typeAll, field(`All the faces, such as ${example}`, input), submit("Enter")), pad], follow);
  follow(first);
}

/** `shown` is the view or, with `result`, a roll of the history. */
export function correctSheet(shown, place, result) {
  const die = shown.dice[place];
  const set = (value, kind) => commandAndClose("correct", { die: place, value, kind, ...target(result) }, result ? null : shown);
  openSheet(
    `What does the ${dieName(die)} show?`,
    [
      die.picture_url && html("img.closeup", { src: die.picture_url, alt: "" }),
      die.keypads.length ? openKeypad(die.keypads, set, die) : keypad(die, die.values, set, die.value),
    ],
    !result && closeUnless(thisRoll, shown),
  );
}

export function effectSheet({ text, effects, picked }, place, result) {
  const choice = ({ effect, text }) =>
    button(text, () => commandAndClose("effect", { opportunity: place, effect, ...target(result) }, null), {
      "aria-pressed": String(effect === picked?.effect),
    });
  openSheet(text, html("div.stack", effects.map(choice)));
}
