// Keeps the tower asking for what Foundry waits for, and brings each roll back once.

import { inform, ownUp, post, strikeOut, warn } from "./chat.js";
import { TowerError } from "./tower.js";
import { Waiting } from "./waiting.js";

const LOOK_MS = 100;
const SECRET_MS = 150;
const RETRY_MS = 1000;
const STOPPED = "It has stopped asking. Press Undo there, or submit the roll here.";
const ENDED = "The secret roll was ended there, so a throw would be public. Submit the roll here.";
const SILENT = "It does not answer. Check that it is on, that sharing is on, and that Foundry is still paired.";

/**
 * @typedef {import("./tower.js").Change} Change
 * @typedef {{waiting: Waiting, need: number, spoiled: Set<number>, asking: string, secret: boolean, told: string}} Wish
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
  /** @type {Promise<unknown>} A roll is not judged while the request that it may answer is on its way. */
  #asking = Promise.resolve();
  /** @type {Set<number>} The rolls whose faces Foundry has taken, and those that replace them. */
  #used = new Set();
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
    this.#repeat("asking", LOOK_MS, () => (this.#asking = this.#ask()));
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
      const { need, secret } = waiting;
      const receipt = await this.tower.ask(waiting.dice, waiting.resolver.roll.formula, secret).catch((error) => {
        this.#untidy = !error.status; // it may have got through
        throw error;
      });
      this.#request = { ...receipt, waiting, need, spoiled: new Set(), asking: receipt.check, secret, told: "" };
    } else if (this.#request?.secret) {
      await this.#followSecret(this.#request);
    }
  }

  /** A secret roll is not among the changes, and the tower's screen does not say what to throw. @param {Request} request */
  async #followSecret(request) {
    const { roll, asking, prompt, tag, run } = await this.tower.secret(request.after);
    if (roll?.check === request.check) return this.#give(request, roll);
    if (!asking && run !== request.run) return void (this.#request = null); // it has restarted, so ask again
    if (!asking && request.told !== ENDED) warn((request.told = ENDED));
    if (asking && prompt && request.told !== tag) {
      request.told = tag;
      inform(`In secret. ${prompt}.`);
    }
    await pause(SECRET_MS);
  }

  /** @param {Request} request */
  #isWanted({ waiting, need }) {
    return waiting.need === need && Waiting.isOpen(waiting.resolver);
  }

  /** @param {string} wasAsking Gives what the tower is asking for now. */
  async #listen(wasAsking) {
    const earlier = this.#request?.secret ? null : this.#request;
    const page = await this.tower.changes(this.#after, earlier?.asking ?? wasAsking);
    await this.#asking.catch(() => {});
    for (const change of page.changes) {
      await this.#take(change, page.changes).catch((error) => {
        if (error instanceof TowerError) throw error;
        console.error(error); // one roll that Foundry will not take must not hold up the rest
        warn(`Foundry would not take this: ${change.summary}`);
      });
      this.#after = change.change;
    }
    this.#after = page.after;
    if (earlier && earlier === this.#request && !page.changes.length) {
      const hasStopped = page.asking !== earlier.check;
      if (hasStopped && page.run !== earlier.run) this.#request = null; // it has restarted, so ask again
      else if (hasStopped && earlier.asking === earlier.check) warn(STOPPED);
      earlier.asking = page.asking;
    }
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
    } else if (change.asked) {
      this.#answer(change);
    } else if (change.stands && this.postsLooseRolls() && (await this.tower.claim(change.roll, this.#page)).yours) {
      await post(change, key);
    }
  }

  /** @param {Change} change */
  #answer(change) {
    const request = this.#request;
    if (!request || request.secret || change.check !== request.check || change.change <= request.after) return;
    if (change.replaces !== null && !request.spoiled.has(change.replaces)) return; // it puts right some other roll
    if (!change.stands) return void request.spoiled.add(change.roll);
    if (this.#isWanted(request)) this.#used.add(change.roll);
    this.#give(request, change);
  }

  /** @param {Request} request @param {Pick<Change, "dice" | "summary">} roll */
  #give(request, { dice, summary }) {
    if (!this.#isWanted(request)) return;
    this.#request = null;
    if (!request.waiting.give(dice)) warn(`Foundry did not take every die of this: ${summary}`);
  }
}
