// The line to the tower: requests, and the event stream.

const SILENCE_MS = 5000; // the tower sends a pulse every two seconds
const DEADLINE_MS = 3000;
const ANSWER_MS = DEADLINE_MS + 1500;
const UPLOAD_MS = 45000; // more for a photo
const RETRY_MS = [300, 1000, 2000, 4000];

// Some browsers forbid storage: the pairing then lasts until the page is closed.
export function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

let token = null;
let towerAhead = null; // the tower's clock less this page's, in milliseconds

/** Act as the paired phone, if this browser is one. The overlay never calls it, so it is always a spectator. */
export function recallToken() {
  token = withStorage((storage) => storage.getItem("dicetower-token"));
}

export function keepToken(next) {
  token = next;
  withStorage((storage) => storage.setItem("dicetower-token", next));
}

/** Call it when the tower takes this browser for a spectator. True, once, if the browser had been paired. */
export function hasLostPairing() {
  const isNews = Boolean(token) && withStorage((storage) => storage.getItem("dicetower-lost-token")) !== token;
  if (isNews) withStorage((storage) => storage.setItem("dicetower-lost-token", token));
  return isNews;
}

const credentials = () => (token ? { Authorization: `Bearer ${token}` } : {});

/** Resolves to the response, or throws an error whose message is for people. A write is done promptly or never. */
export async function request(path, { method = "GET", body, file, headers = {} } = {}) {
  const longer = file ? UPLOAD_MS : 0;
  const json = body && { "Content-Type": "application/json" };
  const writes = method !== "GET";
  const deadline = writes && !file && towerAhead !== null && { Deadline: (performance.now() + towerAhead + DEADLINE_MS) / 1000 };
  const patience = new AbortController();
  const timer = writes && setTimeout(() => patience.abort(), ANSWER_MS + longer);
  let response;
  try {
    response = await fetch(path, {
      method,
      body: file ?? JSON.stringify(body),
      headers: { ...credentials(), ...json, ...deadline, ...headers },
      signal: patience.signal,
    });
  } catch {
    throw new Error(`The tower did not answer.${writes ? " It will not do that later: look before you try again." : ""}`);
  } finally {
    clearTimeout(timer);
  }
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Error(answer.detail ?? `The tower answered ${response.status}.`);
}

export const read = async (path) => (await request(path)).json();

/** EventSource can neither send a token nor notice a dead connection, so the stream is read with fetch. */
export class Stream {
  #connection = null;
  #timer = 0;
  #failures = 0;
  #lastId = null;

  /** `hear(name, data)` gets each event, and "lost" when the line drops. */
  constructor(hear) {
    this.hear = hear;
  }

  close() {
    clearTimeout(this.#timer);
    this.#connection?.abort();
    this.#connection = null;
  }

  async open() {
    this.close();
    const connection = (this.#connection = new AbortController());
    await this.#listen(connection).catch(
      (error) => error instanceof TypeError || connection.signal.aborted || reportError(error),
    );
    if (connection !== this.#connection) return;
    this.close();
    if (this.#failures || connection.signal.reason === "silence") this.hear("lost");
    const wait = RETRY_MS[Math.min(this.#failures++, RETRY_MS.length - 1)];
    this.#timer = setTimeout(() => this.open(), wait * (1 + Math.random() / 2));
  }

  async #listen(connection) {
    const expectSound = () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => connection.abort("silence"), SILENCE_MS);
    };
    expectSound();
    const headers = { ...credentials(), ...(this.#lastId && { "Last-Event-ID": this.#lastId }) };
    const response = await fetch("/api/events", { headers, signal: connection.signal, cache: "no-store" });
    if (!response.ok) return;
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let text = "", piece; !(piece = await reader.read()).done && connection === this.#connection;) {
      expectSound();
      this.#failures = 0;
      const messages = (text + piece.value).split("\n\n");
      text = messages.pop();
      for (const message of messages) {
        const part = (name) => message.match(new RegExp(`^${name}: (.*)$`, "m"))?.[1];
        if (part("")) towerAhead = 1000 * part("") - performance.now();
        this.#lastId = part("id") ?? this.#lastId;
        if (part("event")) this.hear(part("event"), JSON.parse(part("data")));
      }
    }
  }
}
