// A change to the roll log as a "rendered-roll" message of the Beyond20 extension's DOM API.

import { html } from "./dom.js";

const NOT_WHISPERED = 0;
const SAFE = { "[": "(", "]": ")", "{": "(", "}": ")", "#": "·", "=": "＝", "<": "‹", ">": "›", "&": "＆", "|": "¦", "*": "×", "`": "'" };

/** Beyond20 types its text into Roll20's chat, where these signs would roll dice, run macros or make links. */
const safe = (text) => text.replace(/[[\]{}#=<>&|*`]/g, (sign) => SAFE[sign]).replace(/\s+/g, " ");

function rollOf({ dice, number, modifier, check }) {
  const pools = [...new Set(dice.map((die) => die.faces))].map((faces) => {
    const own = dice.filter((die) => die.faces === faces);
    const rolls = own.map((die) => ({ roll: die.result, discarded: !die.active }));
    const total = own.reduce((sum, die) => sum + die.result * die.active, 0);
    return { formula: `${own.length}d${faces}`, amount: own.length, faces, modifiers: "", total, rolls };
  });
  const parts = pools.flatMap((pool) => ["+", pool]).slice(1);
  if (modifier) parts.push(modifier < 0 ? "-" : "+", Math.abs(modifier));
  return {
    formula: safe(check.split(" # ")[0]),
    parts: parts.length ? parts : [number],
    total: number,
    type: "custom",
    discarded: false,
    "critical-success": false,
    "critical-failure": false,
  };
}

export function messageOf(change) {
  const stands = change.status === "standing";
  const name = safe(change.player || "Dice tower");
  const [check, summary, faces] = [change.name || change.check, change.summary, change.faces.join(", ")].map(safe);
  const news = stands ? change.replaces !== null && "Correction" : "Withdrawn";
  const mark = change.mark === "corrected" && news ? "" : change.mark;
  // Roll20's D&D sheet shows only the title and the total, so the title holds everything that matters.
  const verdict = stands && change.headline !== "Total" ? `: ${safe(change.headline)}` : "";
  const title = `${news ? `${news}: ` : ""}${check} (${faces})${verdict}${mark && ` (${mark})`}`;
  const rolls = stands && change.number !== null ? [rollOf(change)] : [];
  const line = `Dice tower, ${name}: ${title}. ${stands ? "" : "This no longer counts: "}${summary}`;
  const character = { name, type: "Custom", source: "Dice tower", url: location.origin };
  const asked = rolls.length ? { type: "custom", roll: rolls[0].formula } : { type: "chat-message", roll: "0", message: line };
  return {
    action: "rendered-roll",
    request: { action: "roll", name: title, character, advantage: 0, whisper: NOT_WHISPERED, ...asked },
    title,
    html: html("p", line).outerHTML,
    character: name, // The document gives an object here, but Beyond20's side in Roll20 takes the name.
    whisper: NOT_WHISPERED,
    play_sound: stands,
    source: "Dice tower",
    attributes: {},
    description: "",
    attack_rolls: rolls,
    roll_info: [[stands ? "Result" : "No longer counts", summary]],
    damage_rolls: [],
    total_damages: {},
    open: false,
  };
}
