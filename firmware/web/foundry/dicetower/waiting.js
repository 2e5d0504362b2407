// Which dice Foundry's open rolls still want from the tower. It goes by the resolver's API, never by its markup.

import { warn } from "./chat.js";

export const METHOD = "dicetower";
const DENOMINATIONS = ["d4", "d6", "d8", "d10", "d12", "d20", "d100"];
const MOST_AT_ONCE = 50;

/** @typedef {foundry.applications.dice.RollResolver} Resolver */
/** @typedef {foundry.dice.terms.DiceTerm} Term */

/** @type {WeakMap<Resolver, Waiting>} */
const known = new WeakMap();

export class Waiting {
  /** @type {Set<string>} */
  #seen = new Set();
  /** @type {Term[]} The term of each die that is owed. */
  #owed = [];
  /** Rises whenever other dice are owed, so that a throw for one need never fills the next. */
  need = 0;
  /** Marks this roll's terms and results, so that they are known again in a chat message. */
  key = foundry.utils.randomID();
  /** @type {Set<Term>} */
  #marked = new Set();

  /** @param {Resolver} resolver */
  constructor(resolver) {
    this.resolver = resolver;
    // A module may move the results to another term, as one that adds a second d20 does. They are all in by now.
    const close = resolver.close?.bind(resolver);
    resolver.close = (options) => {
      for (const term of this.#marked) term.results.forEach((result) => Object.assign(result, { [METHOD]: this.key }));
      return close(options);
    };
    // A reroll or an explosion shows only as a call to this, and comes after every earlier die is in.
    const resolveResult = resolver.resolveResult.bind(resolver);
    resolver.resolveResult = async (term, method, options) => {
      this.#owe(method === METHOD ? [term] : []);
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

  /** What to ask the tower for next: how many of each denomination, and how they fall into terms. */
  get wish() {
    /** @type {Record<string, number>} */
    const dice = {};
    /** @type {Map<Term, number>} */
    const counts = new Map();
    for (const term of this.#owed.slice(0, MOST_AT_ONCE)) {
      dice[term.denomination] = (dice[term.denomination] ?? 0) + 1;
      counts.set(term, (counts.get(term) ?? 0) + 1);
    }
    const terms = [...counts].map(([term, count]) => `${count}${term.denomination}`).join(" + ");
    return { dice, terms, roll: this.key };
  }

  /** They come in the order of the terms. Returns whether Foundry took them all.
   * @param {import("./tower.js").Die[]} dice */
  give(dice) {
    this.#owe(this.#owed.slice(MOST_AT_ONCE));
    return dice.map((die) => this.resolver.registerResult(METHOD, `d${die.faces}`, die.result)).every(Boolean);
  }

  #look() {
    const fresh = [...this.resolver.fulfillable.values()].filter(({ id }) => !this.#seen.has(id));
    if (!fresh.length) return;
    for (const { id } of fresh) this.#seen.add(id);
    const ours = fresh.filter(({ method }) => method === METHOD).map(({ term }) => term);
    const missing = (/** @type {Term} */ term) => Math.max(0, (term.number ?? 1) - term.results.length);
    this.#owe(ours.flatMap((term) => Array(missing(term)).fill(term)));
  }

  /** @param {Term[]} terms */
  #owe(terms) {
    this.#owed = terms.filter((term) => DENOMINATIONS.includes(term.denomination));
    for (const term of this.#owed) {
      term.options = Object.assign({}, term.options, { [METHOD]: this.key });
      this.#marked.add(term);
    }
    this.need++;
    if (this.#owed.length < terms.length) warn("It has no such die. Submit the roll, and Foundry will roll that one.");
  }
}
