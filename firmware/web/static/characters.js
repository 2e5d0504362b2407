// Characters and presets: the page that edits them, and the buttons on the table that take a turn with one.

import { button, byId, field, form, html, redraw, typing } from "./dom.js";
import { read } from "./link.js";
import { askFirst, command, commandAndClose, isMine, openSheet, runsTable, session } from "./session.js";
import { invitePlayer } from "./tower.js";

const RETRY_MS = 3000;

const page = html("div.part");
byId("characters").append(page);

let names = { presets: [], characters: [] };
let loadedFor = null;
let failure = "";

/** The view says when they have changed. Until they arrive, the old ones are drawn. */
function currentNames(view) {
  if (loadedFor !== view.names) {
    const asked = (loadedFor = view.names);
    read("/api/names").then(
      (found) => {
        if (asked !== loadedFor) return;
        names = found;
        failure = "";
        dispatchEvent(new Event("changed"));
      },
      (error) => {
        if (asked !== loadedFor) return;
        failure = `The characters could not be read. ${error.message} Trying again…`;
        dispatchEvent(new Event("changed"));
        setTimeout(() => {
          if (asked !== loadedFor) return;
          loadedFor = null;
          currentNames(view);
        }, RETRY_MS);
      },
    );
  }
  return names;
}

const failureLine = () => failure && html("p", { role: "alert" }, failure);

const ownSkills = (view) => currentNames(view).characters.find(({ player }) => isMine(player))?.skills ?? [];

/** Whether the check on show means anything to this phone's player. Another player's skill does not. */
export function canRoll(view) {
  if (!session.phone?.player) return false;
  const known = [...ownSkills(view), ...currentNames(view).presets];
  const isModifier = view.skills.some(({ name, text }) => name === view.check.name && !text);
  return !view.check.name || isModifier || known.some(({ name }) => !name.localeCompare(view.check.name, undefined, { sensitivity: "accent" }));
}

/** What the turn's buttons are drawn from. */
export const turnData = (view) => [
  view.player,
  view.players,
  view.check.asked,
  view.shared_checks,
  view.is_auto,
  view.dice_name_everyone,
  view.can_cancel && view.tag,
  session.phone?.player ? ownSkills(view) : view.skills,
  failure,
];

/** A player's phone takes the turn with one tap. The game master's names the player, and then the skill. */
export function turnButtons(view) {
  const { player } = session.phone;
  if (player) {
    const take = (text) => command("turn", { text }, null);
    const skills = ownSkills(view);
    return [
      html("h2", isMine(view.player) ? `Your turn, ${player}` : player),
      skillButtons([...skills, ...view.shared_checks], isMine(view.player) && view.check.asked, take),
      failureLine() || (skills.length === 0 && html("p.quiet", "Add your skills on the Characters page.")),
    ];
  }
  const send = (name, body) => command(name, body, session.view);
  const seat = (name) => button(html("bdi", name), () => send("player", { name }), { "aria-pressed": String(name === view.player) });
  // The rows grow upwards, so the players come last and never move. Under auto, a skill is named after its throw.
  const passesByHand = view.players.length > 1 && !(view.is_auto && view.dice_name_everyone);
  return [
    !view.is_auto && skillButtons([...view.skills, ...view.shared_checks], view.check.asked, (text) => send("check", { text })),
    passesByHand && html("div.chips.seats", { role: "group", "aria-label": "Whose turn" }, view.players.map(seat)),
  ];
}

/** One row of skills. One that can be rolled several ways keeps the way in use, and a second row changes that. */
function skillButtons(skills, current, take) {
  const wayOf = (skill) => skill.ways.find(({ check }) => check === current);
  const several = skills.filter(({ ways }) => ways.length > 1);
  const inUse = several.find(wayOf);
  const usual = ({ ways }) => ways.find(({ label }) => inUse && label === wayOf(inUse).label) ?? ways[1] ?? ways[0];
  const choice = (words, check, label = words) =>
    button(html("bdi", words), () => take(check), { "aria-pressed": String(check === current), "aria-label": label });
  const open = inUse ?? several.at(-1);
  const row = (label, ...buttons) => html("div.chips", { role: "group", "aria-label": label }, buttons);
  return [
    open &&
      row(
        `Difficulty for ${open.name}`,
        html("small", open.name),
        open.ways.map(({ label, check }) => choice(label, check, `${open.name}, ${label}`)),
      ),
    skills.length > 0 && row("Skills", skills.map((skill) => choice(skill.name, usual(skill).check))),
  ];
}

export function drawCharacters(view) {
  const { presets, characters } = currentNames(view);
  const own = session.phone?.player;
  const sheets = own
    ? [{ player: own, skills: ownSkills(view) }]
    : [...characters, ...(runsTable() ? view.players : []).filter(lacking(characters)).map((player) => ({ player, skills: [] }))];
  redraw(page, [sheets, presets, session.phone, failure], () => [
    failureLine(),
    sheets.map(({ player, skills }) => list(player, skills, player, Boolean(session.phone), characters)),
    (presets.length > 0 || runsTable()) && list("Presets", presets, null, runsTable()),
    !session.phone && html("p.quiet", "A paired phone makes and edits characters and presets."),
  ]);
}

const lacking = (characters) => (name) =>
  characters.every(({ player }) => player.localeCompare(name, undefined, { sensitivity: "accent" }));

/** With no `player`, these are presets. */
function list(title, entries, player, editable, characters = []) {
  const line = (entry) => {
    const words = html("span.about", html("b", entry.name), html("small", entry.text));
    const label = `Edit ${[player, entry.name].filter(Boolean).join("'s ")}`;
    return html("li", editable ? button(words, () => nameSheet(player, entry), { look: "line", "aria-label": label }) : words);
  };
  const act = (words, label, onclick) => button(words, onclick, { look: "quiet", "aria-label": label });
  const remove = () =>
    askFirst(`Remove ${player}'s character?`, "Remove it", () => command("character/remove", { player }, null), "Their rolls stay.");
  return html(
    "div.card.stack",
    html("h2", title),
    entries.length > 0 && html("ul.rolls", entries.map(line)),
    editable &&
      html(
        "div.buttons",
        act("Add", player ? `Add a skill for ${player}` : "Add a preset", () => nameSheet(player)),
        player &&
          runsTable() && [
            act("Pair phone", `Pair ${player}'s phone`, () => invitePlayer(player)),
            !lacking(characters)(player) && act("Remove", `Remove ${player}'s character`, remove),
          ],
      ),
  );
}

/** A `player` of "" is asked for. */
function nameSheet(player, entry = { name: "", text: "" }) {
  const route = player === null ? "preset" : "skill";
  const who = player === "" && typing({ maxlength: 40, required: true, autocapitalize: "words" });
  const name = typing({ value: entry.name, maxlength: 40, required: true });
  const text = typing({ value: entry.text, maxlength: 200, required: true, enterkeyhint: "go" });
  const owner = () => (player === null ? {} : { player: player || who.value });
  const save = () => commandAndClose(route, { ...owner(), name: name.value, text: text.value, was: entry.name }, null);
  const remove = () => commandAndClose(`${route}/remove`, { ...owner(), name: entry.name }, null);
  const examples = player === null ? "d10 vs d8 +1, or 8d6" : "adept +1, or +2 for the d11, or attack +5; 1d8+3";
  const fields = form(
    save,
    who && field("Player", who),
    field(who ? "First skill" : "Name", name),
    field("Stands for", text),
    html("small", `Such as ${examples}`),
    html("div.buttons", entry.name && button("Remove", remove, { look: "quiet" }), html("button.main", { type: "submit" }, "Save")),
  );
  fields.classList.add("stack");
  openSheet(entry.name || (who ? "New character" : player ? `New skill for ${player}` : "New preset"), fields);
}

export const characterButtons = () => [[runsTable() && button("New character", () => nameSheet(""))]];
