// Keeps the tower asking for what Foundry waits for, brings each roll back once, and says which are public.

import { inform, ownUp, post, strikeOut, warn } from "./chat.js";
import { Given } from "./given.js";
import { TowerError } from "./tower.js";
import { Waiting } from "./waiting.js";

const LOOK_MS = 100;
const RETRY_MS = 1000;
const REFUSALS = [409, 422];
const ENDED = "It has stopped asking, so a throw would be public. Submit the roll here.";
const SILENT = "It does not answer. Check that it is on, that sharing is on, and that Foundry is still paired.";

/**
 * @typedef {import("./tower.js").Change} Change
 * @typedef {{waiting: Waiting, need: number, told: string}} Wish
 * @typedef {import("./tower.js").Receipt & Wish} Request
 */

/** @param {number} ms */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Link {
  #page = foundry.utils.randomID();
  /** @type {number | null} The last change seen. A new page starts from now, so a reload replays nothing. */
  #after = null;
  /** @type {Request | null} */
  #request = null;
  /** Whether the tower may be asking for dice that nobody waits for, as after a reload. */
  #untidy = true;
  given = new Given();
  /** @type {Promise<unknown>} A change is not judged while the reveal that it may come from is on its way. */
  #revealing = Promise.resolve();
  /** @type {Set<number>} The public rolls whose faces Foundry has taken, and those that replace them. */
  #used = new Set();
  /** @type {Map<number, number>} The public roll that each private one went into. */
  #became = new Map();
  /** @type {Map<string, string>} */
  #troubles = new Map();

  /** @param {import("./tower.js").Tower} tower @param {() => boolean} postsLooseRolls */
  constructor(tower, postsLooseRolls) {
    this.tower = tower;
    this.postsLooseRolls = postsLooseRolls;
  }

  start() {
    let asking = "";
    this.#repeat("listening", 0, async () => (asking = await this.#listen(asking)));
    this.#repeat("asking", LOOK_MS, () => this.#ask());
    this.#repeat("revealing", LOOK_MS, () => this.#reveal());
  }

  /** @param {string} job @param {number} restMs @param {() => Promise<unknown>} step */
  async #repeat(job, restMs, step) {
    while (!this.tower.closed) {
      try {
        await step();
        if (this.#troubles.get(job) === SILENT && job === "listening") inform("It is back.");
        this.#troubles.delete(job);
        if (restMs) await pause(restMs);
      } catch (error) {
        if (this.tower.closed) return;
        const status = error instanceof TowerError ? error.status : -1;
        if (status < 0) console.error(error);
        const trouble = status === 0 ? SILENT : error instanceof Error ? error.message : `${error}`;
        const isNews = ![...this.#troubles.values()].includes(trouble);
        if (isNews && status !== 412) warn(trouble); // 412: a die landed just then
        this.#troubles.set(job, trouble);
        await pause(status === 412 ? LOOK_MS : RETRY_MS);
      }
    }
  }

  async #ask() {
    const waiting = Waiting.first();
    if (this.#after === null) return;
    if (this.#request && !this.#isWanted(this.#request)) [this.#request, this.#untidy] = [null, true];
    if (this.#untidy) {
      await this.tower.stopAsking();
      this.#untidy = false;
    } else if (waiting && !this.#request) {
      const { need } = waiting;
      const receipt = await this.tower.ask(waiting.wish, waiting.resolver.roll.formula).catch((error) => {
        this.#untidy = !error.status; // it may have got through
        throw error;
      });
      this.#request = { ...receipt, waiting, need, told: "" };
    } else if (this.#request) {
      await this.#follow(this.#request);
    }
  }

  /** @param {Request} request */
  async #follow(request) {
    const { roll, asking, prompt, tag, run } = await this.tower.secret(request.after);
    if (roll?.check === request.check) return this.#give(request, roll);
    if (!asking && run !== request.run) return void (this.#request = null); // it has restarted, so ask again
    if (!asking && request.told !== ENDED) warn((request.told = ENDED));
    if (asking && prompt && request.told !== tag) {
      request.told = tag;
      inform(`${prompt}.`);
    }
  }

  /** @param {Request} request */
  #isWanted({ waiting, need }) {
    return waiting.need === need && Waiting.isOpen(waiting.resolver);
  }

  /** @param {Request} request @param {import("./tower.js").SecretRoll} roll */
  #give(request, roll) {
    if (!this.#isWanted(request)) return;
    this.#request = null;
    this.given.add(request.waiting.key, roll);
    if (!request.waiting.give(roll.dice)) warn("Foundry did not take every die that was thrown.");
  }

  /** It is tried until the tower answers, which makes a roll public once however often it is told. */
  async #reveal() {
    const [next] = this.given.shown;
    if (!next) return;
    const revealing = this.tower.reveal(next.rolls, next.total, next.formula).then(({ roll }) => {
      for (const each of next.rolls) this.#used.delete(this.#became.get(each) ?? 0);
      if (roll === null) return;
      for (const each of next.rolls) this.#became.set(each, roll);
      this.#used.add(roll);
    });
    this.#revealing = revealing.catch(() => {});
    await revealing.catch((error) => {
      if (!REFUSALS.includes(error.status)) throw error;
      warn(`${next.formula} stays private there. ${error.message}`);
    });
    this.given.shown.shift();
  }

  /** @param {string} wasAsking Gives what the tower is asking for now. */
  async #listen(wasAsking) {
    const page = await this.tower.changes(this.#after, wasAsking);
    await this.#revealing;
    for (const change of page.changes) {
      await this.#take(change, page.changes).catch((error) => {
        if (error instanceof TowerError) throw error;
        console.error(error); // one roll that Foundry will not take must not hold up the rest
        warn(`Foundry would not take this: ${change.summary}`);
      });
      this.#after = change.change;
    }
    this.#after = page.after;
    return page.asking;
  }

  /** @param {Change} change @param {Change[]} others */
  async #take(change, others) {
    const key = `${this.tower.address} ${change.roll}`;
    if (change.status !== "standing") {
      const isReplaced = others.some((other) => other.replaces === change.roll);
      if (this.#used.has(change.roll) && !isReplaced) await ownUp(change);
      if (!change.asked) await strikeOut(change, key);
    } else if (change.replaces !== null && this.#used.has(change.replaces)) {
      this.#used.add(change.roll);
      await ownUp(change);
    } else if (!change.asked && change.stands && this.postsLooseRolls()) {
      if ((await this.tower.claim(change.roll, this.#page)).yours) await post(change, key);
    }
  }
}
