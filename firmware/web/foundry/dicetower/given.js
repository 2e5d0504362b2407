// The tower's rolls that Foundry has taken. Each stays private there until a public chat message shows its faces.

import { METHOD } from "./waiting.js";

const MOST_KEPT = 200;

/**
 * @typedef {{rolls: number[], dice: import("./tower.js").Die[], isShown: boolean}} Entry For one of Foundry's rolls.
 * @typedef {{rolls: number[], total: number, formula: string}} Shown
 */

/** Only the message says who may see a roll. dnd5e, pf2e and /gmroll all apply the mode after the dice.
 * @param {ChatMessage} message */
const isPublic = (message) => !message.blind && !message.whisper.length;

/** pf2e shows players only the total of such a roll. @param {Roll} roll */
const hidesDice = (roll) => /** @type {{showBreakdown?: boolean}} */ (roll.options)?.showBreakdown === false;

/** @param {object | undefined} marked */
const keyOf = (marked) => /** @type {Record<string, string> | undefined} */ (marked)?.[METHOD];

export class Given {
  /** @type {Map<string, Entry>} By the key of the `Waiting` that took them. */
  #entries = new Map();
  /** @type {Shown[]} What the tower has yet to be told, oldest first. */
  shown = [];

  /** @param {string} key @param {import("./tower.js").SecretRoll} taken */
  add(key, { roll, dice }) {
    const earlier = this.#entries.get(key) ?? { rolls: [], dice: [] };
    this.#entries.set(key, { rolls: [...earlier.rolls, roll], dice: [...earlier.dice, ...dice], isShown: false });
    for (const old of [...this.#entries.keys()].slice(0, -MOST_KEPT)) this.#entries.delete(old);
  }

  /** @param {ChatMessage} message As it has been created or changed. */
  hear(message) {
    if (!isPublic(message)) return;
    for (const roll of /** @type {Roll[]} */ (message.rolls ?? [])) {
      const entries = hidesDice(roll) ? [] : this.#entriesIn(roll);
      if (entries.every((entry) => entry.isShown) || roll.total === undefined) continue;
      for (const entry of entries) entry.isShown = true;
      this.shown.push({ rolls: entries.flatMap((entry) => entry.rolls), total: roll.total, formula: roll.formula });
    }
  }

  /** A copy of a roll may keep its marks and have new dice, so every face must be there too. @param {Roll} roll */
  #entriesIn(roll) {
    const unmatched = roll.dice.flatMap((term) =>
      term.results.map((each) => `${keyOf(each) ?? keyOf(term.options)} ${term.faces} ${each.result}`),
    );
    const take = (/** @type {string} */ face) => unmatched.includes(face) && unmatched.splice(unmatched.indexOf(face), 1);
    return [...this.#entries]
      .filter(([key, { dice }]) => dice.every((die) => take(`${key} ${die.faces} ${die.result}`)))
      .map(([, entry]) => entry);
  }
}
