// As much of Foundry v13 as the module touches, behaving as its API reference and published types describe.
// A resolver takes nothing before it has rendered, and complains of a die that it does not want.
// A roll never knows its mode. A chat message gets that, and holds copies of its rolls, made from their JSON.

const hooks = {};
const stored = (key) => JSON.parse(localStorage.getItem(key));
const registered = new Map([["core.rollMode", { default: "publicroll" }]]);
const later = () => new Promise((resolve) => setTimeout(resolve, 30));
const call = (name, ...given) => hooks[name]?.forEach((hook) => hook(...given));
const on = (name, hook) => (hooks[name] ??= []).push(hook);

window.notes = [];
window.totals = [];
window.Hooks = { once: on, on };
window.CONFIG = { Dice: { fulfillment: { methods: {} } } };
window.foundry = { utils: { randomID: () => Math.random().toString(36).slice(2) } };
window.ui = { notifications: { warn: (text) => notes.push(text), info: (text) => notes.push(text) } };
window.game = {
  user: { name: "Ada" },
  users: [{ id: "gm", isGM: true }, { id: "ada", isSelf: true }, { id: "bo" }],
  messages: { contents: [] },
  settings: {
    settings: registered,
    register: (module, key, setting) => registered.set(`${module}.${key}`, setting),
    get: (module, key) => stored(`${module}.${key}`) ?? registered.get(`${module}.${key}`).default,
    async set(module, key, value) {
      localStorage.setItem(`${module}.${key}`, JSON.stringify(value));
      registered.get(`${module}.${key}`).onChange?.(value);
    },
  },
};

const HEARERS = { publicroll: [], gmroll: ["gm"], blindroll: ["gm"], selfroll: ["ada"] };

window.ChatMessage = class {
  whisper = [];
  blind = false;
  rolls = [];

  static getSpeaker = () => ({ alias: "Ada" });

  static async create(data, { rollMode } = {}) {
    const message = new ChatMessage();
    await message.#store({ ...data, ...(rollMode && { whisper: HEARERS[rollMode], blind: rollMode === "blindroll" }) });
    game.messages.contents.push(message);
    call("createChatMessage", message);
    return message;
  }

  getFlag(scope, key) {
    return this.flags?.[scope]?.[key];
  }

  async update(data) {
    await this.#store(data);
    call("updateChatMessage", this);
  }

  async #store(data) {
    const sent = JSON.parse(JSON.stringify(data));
    await later();
    Object.assign(this, sent, sent.rolls && { rolls: sent.rolls.map(Roll.fromData) });
  }
};

class RollResolver {
  fulfillable = new Map();
  rendered = false;
  #blanks = [];

  constructor(roll) {
    this.roll = roll;
  }

  /** The terms get their results only once every blank is filled. */
  async awaitFulfillment() {
    const terms = this.roll.dice;
    Roll.RESOLVERS.set(this.roll, this);
    for (const term of terms) {
      const id = foundry.utils.randomID();
      this.fulfillable.set(id, { id, term, method: "dicetower" });
    }
    await later();
    this.rendered = true;
    const blanks = terms.map((term) => Promise.all(Array.from({ length: term.number }, () => this.#blank(term))));
    (await Promise.all(blanks)).forEach((faces, n) => faces.forEach((face) => terms[n].add(face)));
  }

  resolveResult(term) {
    return this.#blank(term);
  }

  /** It fills the first blank of that denomination. */
  registerResult(method, denomination, result) {
    const place = this.#blanks.findIndex(({ term }) => term.denomination === denomination);
    if (!(this.rendered && CONFIG.Dice.fulfillment.methods[method]?.interactive) || place < 0) {
      throw new Error(`${denomination} was not needed`);
    }
    const [{ term, fill }] = this.#blanks.splice(place, 1);
    if (!(Number.isInteger(result) && result >= 1 && result <= term.faces)) throw new Error(`no face ${result}`);
    fill(result);
    return true;
  }

  /** The user gives up, and Foundry rolls what is blank: here, always 1. */
  submit() {
    for (const { fill } of this.#blanks.splice(0)) fill(1);
  }

  async close() {
    Roll.RESOLVERS.delete(this.roll);
    this.rendered = false;
  }

  #blank = (term) => new Promise((fill) => this.#blanks.push({ term, fill }));
}

window.Die = class {
  constructor({ number, faces, modifiers = [], options = {}, results = [], evaluated = false }) {
    Object.assign(this, { class: "Die", number, faces, modifiers, options, results, evaluated });
  }

  get denomination() {
    return `d${this.faces}`;
  }

  add(result) {
    this.results.push({ result, active: true });
  }

  /** With no resolver, Foundry rolls for itself: here, always 1. */
  async evaluate(resolver) {
    const again = async (why) => this.add(resolver ? await resolver.resolveResult(this, "dicetower", { [why]: true }) : 1);
    while (this.results.length < this.number) this.add(1);
    for (const each of this.modifiers.includes("r1") ? [...this.results] : []) {
      if (each.result === 1) await again("reroll").then(() => (each.active = false));
    }
    for (const each of this.results) {
      if (this.modifiers.includes("x") && each.result === this.faces) await again("explode");
    }
    const best = this.results.reduce((best, each) => (each.result > best.result ? each : best));
    if (this.modifiers.includes("kh")) this.results.forEach((each) => (each.active = each === best));
    this.evaluated = true;
  }
};

function totalOf(terms) {
  const worth = (term) => term.results?.reduce((sum, each) => sum + each.result * each.active, 0) ?? term.number;
  const signs = terms.map((_, n) => (terms[n - 1]?.operator === "-" ? -1 : 1));
  return terms.reduce((sum, term, n) => sum + (term.operator ? 0 : signs[n] * worth(term)), 0);
}

window.Roll = class {
  static RESOLVERS = new Map();

  /** Such as "2d20kh + 1d6x[fire] + 1d8r1 - 5". */
  constructor(formula, data, options = {}) {
    Object.assign(this, { formula, options });
    this.terms = formula.split(" ").map((text) => {
      const [, number, faces, rule, flavor] = text.match(/^(\d+)d(\d+)(\w*)(?:\[(.*)\])?$/) ?? [];
      if (faces) return new Die({ number: +number, faces: +faces, modifiers: rule ? [rule] : [], options: { flavor } });
      return { evaluated: true, ...(isNaN(text) ? { operator: text } : { number: +text }) };
    });
  }

  get dice() {
    return this.terms.filter((term) => term instanceof Die);
  }

  static fromData(data) {
    const terms = data.terms.map((term) => (term.class === "Die" ? new Die(term) : term));
    const isSound = data.evaluated && data.formula && terms.every((term, n) => term.evaluated && !term.operator === !(n % 2));
    if (!isSound || data.total !== totalOf(terms)) throw new Error("a bad roll");
    return Object.assign(new Roll(data.formula, {}, data.options), { terms, total: data.total, evaluated: true });
  }

  async evaluate({ allowInteractive = true } = {}) {
    const resolver = allowInteractive ? new RollResolver(this) : null;
    await resolver?.awaitFulfillment();
    for (const term of this.dice) await term.evaluate(resolver);
    Object.assign(this, { total: totalOf(this.terms), evaluated: true });
    resolver?.close();
    totals.push(this.total);
    return this;
  }

  toMessage(data = {}, { rollMode = game.settings.get("core", "rollMode") } = {}) {
    return ChatMessage.create({ content: `${this.total}`, ...data, rolls: [this] }, { rollMode });
  }
};

/** The ways in which dice get asked for. */
window.ways = {
  /** A macro that makes no message. */
  macro: (formula) => new Roll(formula).evaluate(),

  /** /r or /gmroll. */
  chat: async (formula, rollMode) => (await new Roll(formula).evaluate()).toMessage({}, { rollMode }),

  /** Its dialog picks the mode. The rolls are made in turn, and share one message. */
  async dnd5e(formulas, rollMode) {
    const rolls = [];
    for (const formula of formulas) rolls.push(await new Roll(formula).evaluate());
    return ChatMessage.create({ rolls }, { rollMode });
  },

  /** A check with the secret trait goes to the game master. Foundry rolls a blind one for itself. */
  async pf2e(formula, { secret = false, isGM = true, showBreakdown = true }) {
    const rollMode = secret ? (isGM ? "gmroll" : "blindroll") : undefined;
    const roll = await new Roll(formula, {}, { showBreakdown }).evaluate({ allowInteractive: rollMode !== "blindroll" });
    return roll.toMessage({}, { rollMode });
  },

  /** As Ready Set Roll adds advantage to the last message: a second Roll, whose result joins a new term. */
  async secondD20() {
    const message = game.messages.contents.at(-1);
    const [roll] = message.rolls;
    const second = await new Roll("1d20").evaluate();
    const results = [...roll.dice[0].results, ...second.dice[0].results];
    roll.terms[0] = new Die({ number: 2, faces: 20, modifiers: ["kh"], results });
    await roll.terms[0].evaluate();
    Object.assign(roll, { total: totalOf(roll.terms), formula: roll.formula.replace("1d20", "2d20kh") });
    return message.update({ rolls: [roll] });
  },
};

const { esmodules } = await (await fetch("/modules/dicetower/module.json")).json();
for (const script of esmodules) await import(`/modules/dicetower/${script}`);
call("init");
call("ready");
window.ready = true;
