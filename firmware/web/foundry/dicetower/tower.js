// The line to the tower.

const ANSWER_MS = 25000; // the tower holds a request for changes for up to 17 seconds

/**
 * @typedef {{faces: number, result: number, active: boolean}} Die
 * @typedef {object} Change A roll became public, or was withdrawn.
 * @property {number} change
 * @property {number} roll
 * @property {"standing" | "undone" | "corrected"} status
 * @property {boolean} stands Whether it still does.
 * @property {number | null} replaces
 * @property {string} check
 * @property {boolean} asked Whether Foundry asked for it.
 * @property {string} player
 * @property {string} summary
 * @property {number | null} number
 * @property {number | null} modifier What is added to the dice, if the number is such a sum.
 * @property {string[]} faces
 * @property {string} mark
 * @property {Die[]} dice
 * @typedef {{after: number, changes: Change[], asking: string, run: string}} Page
 * @typedef {{check: string, after: number, run: string}} Receipt
 * @typedef {Pick<Change, "roll" | "check" | "summary" | "dice">} SecretRoll
 * @typedef {{roll: SecretRoll | null, asking: boolean, prompt: string, tag: string, run: string}} Secret
 */

/** Its message is for people. With no status, the tower was not reached. */
export class TowerError extends Error {
  /** @param {string} message */
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

/** @param {string} typed "dicetower.local", "10.0.0.7:8011/", or the whole pairing link. */
export function addressOf(typed) {
  const text = typed.trim();
  try {
    return new URL(text.includes("://") ? text : `http://${text.replace(/^([^:/#]+)(?=$|[/#])/, "$1:8011")}`).origin;
  } catch {
    throw new TowerError("The tower's address must be like http://192.168.1.20:8011.");
  }
}

export class Tower {
  #closed = new AbortController();

  /** @param {string} address */
  constructor(address, token = "") {
    this.address = address;
    this.token = token;
  }

  get closed() {
    return this.#closed.signal.aborted;
  }

  close() {
    this.#closed.abort();
  }

  /** @type {(code: string, name: string) => Promise<{token: string}>} */
  pair = (code, name) => this.#call("POST", "pair", { code, name });

  /** @type {(wish: {dice: Record<string, number>, terms: string, roll: string}, formula: string) => Promise<Receipt>} */
  ask = (wish, formula) => this.#call("PUT", "request", { ...wish, formula: formula.slice(0, 200), secret: true });

  /** @type {(rolls: number[], total: number, formula: string) => Promise<{roll: number | null}>} */
  reveal = (rolls, total, formula) => this.#call("POST", "reveal", { rolls, total, formula: formula.slice(0, 200) });

  /** @type {(after: number) => Promise<Secret>} */
  secret = (after) => this.#call("GET", `secret?after=${after}`);

  stopAsking = () => this.#call("DELETE", "request");

  /** @type {(after: number | null, asking: string) => Promise<Page>} */
  changes = (after, asking) =>
    this.#call("GET", after === null ? "changes" : `changes?${new URLSearchParams({ after: `${after}`, asking })}`);

  /** @type {(roll: number, page: string) => Promise<{yours: boolean}>} */
  claim = (roll, page) => this.#call("POST", "claim", { roll, page });

  /** @param {string} method @param {string} path @param {object} [body] */
  async #call(method, path, body) {
    const local = location.protocol === "https:" && /^http:\/\/(?![\d[]|localhost)/.test(this.address);
    try {
      const response = await fetch(`${this.address}/api/foundry/${path}`, {
        method,
        body: body ? JSON.stringify(body) : null,
        headers: { "Content-Type": "application/json", ...(this.token && { Authorization: `Bearer ${this.token}` }) },
        signal: AbortSignal.any([this.#closed.signal, AbortSignal.timeout(ANSWER_MS)]),
        ...(local && { targetAddressSpace: "local" }), // Chrome cannot tell from a name that it is on this network
      });
      const answer = response.status === 204 ? {} : await response.json();
      if (response.ok) return answer;
      throw new TowerError(answer.detail, response.status);
    } catch (error) {
      throw error instanceof TowerError ? error : new TowerError("The tower does not answer.");
    }
  }
}
