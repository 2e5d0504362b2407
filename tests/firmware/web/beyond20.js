// A stand-in for the Beyond20 extension on a custom domain, written from "The DOM API" in its docs/api.md.
// It keeps each message that has the documented form in `sent`, and throws an error for any other.

const ROLL = { formula: "string", parts: "array", "critical-failure": "boolean", "critical-success": "boolean", discarded: "boolean", type: "string", total: "number" };
const DICE = { formula: "string", amount: "number", faces: "number", total: "number", rolls: "array" };
const REQUEST = { action: "string", type: "string", character: "object", roll: "string", advantage: "number", whisper: "number" };
const RENDERED = {
  request: "object",
  title: "string",
  html: "string",
  character: "string", // The document says an object, but its script in Roll20 uses this as the speaker's name.
  whisper: "number",
  play_sound: "boolean",
  source: "string",
  attributes: "object",
  description: "string",
  attack_rolls: "array",
  roll_info: "array",
  damage_rolls: "array",
  total_damages: "object",
};

function expectForm(value, form) {
  for (const [key, type] of Object.entries(form)) {
    if ((Array.isArray(value[key]) ? "array" : typeof value[key]) !== type) throw new Error(`${key} is not a ${type}`);
  }
}

window.sent = [];
window.loadBeyond20 = () => {
  document.addEventListener("Beyond20_SendMessage", ({ detail }) => {
    const [message, ...more] = JSON.parse(JSON.stringify(detail));
    if (more.length || message.action !== "rendered-roll") throw new Error("not one rendered roll");
    expectForm(message, RENDERED);
    expectForm(message.request, REQUEST);
    for (const roll of message.attack_rolls) {
      expectForm(roll, ROLL);
      for (const part of roll.parts) if (typeof part === "object") expectForm(part, DICE);
    }
    sent.push(message);
  });
  for (const name of ["Loaded", "NewSettings"]) document.dispatchEvent(new CustomEvent(`Beyond20_${name}`, { detail: [{}] }));
};
