// Which dice Foundry's open rolls still want from the tower. It goes by the resolver's API, never by its markup.

import { warn } from "./chat.js";

export const METHOD = "dicetower";
const DENOMINATIONS = ["d4", "d6", "d8", "d10", "d12", "d20", "d100"];
const MOST_AT_ONCE = 50;
/** Any other mode is private, so one that a system or a later Foundry adds cannot leak. "roll" is the user's own. */
const PUBLIC_MODES = ["publicroll", "public", "ic", "roll"];

/** @typedef {foundry.applications.dice.RollResolver} Resolver */

/** @type {WeakMap<Resolver, Waiting>} */
const known = new WeakMap();

/** Foundry settles a roll's mode only as it makes the message, so this goes by what there is before. @param {Roll} roll */
function isPrivate(roll) {
  const settings = /** @type {foundry.helpers.ClientSettings} */ (game.settings);
  // v14 renamed the setting, and the old name no longer gives the user's choice.
  const registered = /** @type {Map<string, unknown>} */ (settings.settings);
  const name = /** @type {"rollMode"} */ (registered.has("core.messageMode") ? "messageMode" : "rollMode");
  const options = /** @type {{rollMode?: string, messageMode?: string}} */ (roll.options);
  const modes = [settings.get("core", name), options.rollMode, options.messageMode];
  return modes.some((mode) => mode && !PUBLIC_MODES.includes(mode));
}

export class Waiting {
  /** @type {Set<string>} */
  #seen = new Set();
  /** @type {string[]} The denomination of each die that is owed. */
  #owed = [];
  /** Rises whenever other dice are owed, so that a throw for one need never fills the next. */
  need = 0;
  #secret = false;

  /** @param {Resolver} resolver */
  constructor(resolver) {
    this.resolver = resolver;
    this.#secret = isPrivate(resolver.roll);
    // A reroll or an explosion shows only as a call to this, and comes after every earlier die is in.
    const resolveResult = resolver.resolveResult.bind(resolver);
    resolver.resolveResult = async (term, method, options) => {
      this.#owe(method === METHOD ? [term.denomination] : []);
      const need = this.need;
      try {
        return await resolveResult(term, method, options);
      } finally {
        if (need === this.need) this.#owe([]);
      }
    };
  }

  /** @param {Resolver} resolver */
  static isOpen(resolver) {
    return [...Roll.RESOLVERS.values()].includes(resolver);
  }

  /** The oldest open roll that wants dice. */
  static first() {
    const open = [...Roll.RESOLVERS.values()].filter((resolver) => resolver.rendered);
    for (const resolver of open) {
      const waiting = known.get(resolver) ?? new Waiting(resolver);
      known.set(resolver, waiting);
      waiting.#look();
    }
    return open.map((resolver) => known.get(resolver)).find((each) => each && each.#owed.length);
  }

  /** Once it is, so are its rerolls. */
  get secret() {
    return (this.#secret ||= isPrivate(this.resolver.roll));
  }

  /** How many of each denomination to throw next. */
  get dice() {
    /** @type {Record<string, number>} */
    const counts = {};
    for (const name of this.#owed.slice(0, MOST_AT_ONCE)) counts[name] = (counts[name] ?? 0) + 1;
    return counts;
  }

  /** Returns whether Foundry took them all. @param {import("./tower.js").Die[]} dice */
  give(dice) {
    this.#owe(this.#owed.slice(MOST_AT_ONCE));
    return dice.map((die) => this.resolver.registerResult(METHOD, `d${die.faces}`, die.result)).every(Boolean);
  }

  #look() {
    const fresh = [...this.resolver.fulfillable.values()].filter(({ id }) => !this.#seen.has(id));
    if (!fresh.length) return;
    for (const { id } of fresh) this.#seen.add(id);
    const ours = fresh.filter(({ method }) => method === METHOD).map(({ term }) => term);
    const missing = (/** @type {(typeof ours)[number]} */ term) => Math.max(0, (term.number ?? 1) - term.results.length);
    this.#owe(ours.flatMap((term) => Array(missing(term)).fill(term.denomination)));
  }

  /** @param {string[]} names */
  #owe(names) {
    this.#owed = names.filter((name) => DENOMINATIONS.includes(name));
    this.need++;
    if (this.#owed.length < names.length) warn("It has no such die. Submit the roll, and Foundry will roll that one.");
  }
}
