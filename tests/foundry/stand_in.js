// As much of Foundry as the module touches, behaving as its API reference and published types describe.
// A resolver takes nothing before it has rendered, and complains of a die that it does not want.

const hooks = {};
const stored = (key) => JSON.parse(localStorage.getItem(key));
const registered = new Map([["core.rollMode", { default: "publicroll" }]]);
const later = () => new Promise((resolve) => setTimeout(resolve, 30));

window.notes = [];
window.totals = [];
window.Hooks = { once: (name, call) => (hooks[name] = call) };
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

window.ChatMessage = class {
  static getSpeaker = () => ({ alias: "Ada" });
  static create = async (data) => game.messages.contents.push(Object.assign(new ChatMessage(), data));

  getFlag(scope, key) {
    return this.flags?.[scope]?.[key];
  }

  async update(data) {
    Object.assign(this, data);
  }
};

class RollResolver {
  fulfillable = new Map();
  rendered = false;
  #blanks = [];

  constructor(roll) {
    this.roll = roll;
  }

  async awaitFulfillment() {
    Roll.RESOLVERS.set(this.roll, this);
    await this.addTerms(this.roll.terms);
  }

  async addTerms(terms) {
    for (const term of terms) {
      const id = foundry.utils.randomID();
      this.fulfillable.set(id, { id, term, method: "dicetower" });
    }
    await later();
    this.rendered = true;
    const blanks = terms.map((term) => Promise.all(Array.from({ length: term.number }, () => this.#blank(term))));
    (await Promise.all(blanks)).forEach((faces, n) => terms[n].results.push(...faces.map((result) => ({ result }))));
  }

  resolveResult(term) {
    return this.#blank(term);
  }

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

  #blank = (term) => new Promise((fill) => this.#blanks.push({ term, fill }));
}

window.Roll = class {
  static RESOLVERS = new Map();

  /** Such as "2d20kh + 1d6x + 1d8r1 + 5". */
  constructor(formula, data, options = {}) {
    this.formula = formula;
    this.options = options;
    this.bonus = Number(formula.match(/\+ (\d+)$/)?.[1] ?? 0);
    this.terms = [...formula.matchAll(/(\d+)d(\d+)(\w*)/g)].map(([, number, faces, rule]) => {
      return { number: +number, faces: +faces, denomination: `d${faces}`, rule, results: [] };
    });
  }

  static fromData(data) {
    const dice = data.terms.filter((term) => term.class === "Die");
    const results = dice.flatMap((term) => term.results.filter((each) => each.active));
    const isSound = data.evaluated && data.terms.every((term) => term.evaluated) && data.formula;
    if (!isSound || data.total !== results.reduce((sum, each) => sum + each.result, 0)) throw new Error("a bad roll");
    return { toMessage: (message) => ChatMessage.create({ content: `${data.total}`, ...message, rolls: [data] }) };
  }

  async evaluate() {
    const resolver = new RollResolver(this);
    await resolver.awaitFulfillment();
    let total = this.bonus;
    for (const term of this.terms) {
      const faces = term.results.map((each) => each.result);
      const again = (why) => resolver.resolveResult(term, "dicetower", { [why]: true });
      for (let n = 0; n < faces.length; n++) {
        if (term.rule === "r1" && faces[n] === 1) faces[n] = await again("reroll");
        if (term.rule === "x" && faces[n] === term.faces) faces.push(await again("explode"));
      }
      total += term.rule === "kh" ? Math.max(...faces) : faces.reduce((sum, face) => sum + face);
    }
    Roll.RESOLVERS.delete(this);
    resolver.rendered = false;
    totals.push(total);
  }
};

const { esmodules } = await (await fetch("/modules/dicetower/module.json")).json();
for (const script of esmodules) await import(`/modules/dicetower/${script}`);
hooks.init();
hooks.ready();
window.ready = true;
