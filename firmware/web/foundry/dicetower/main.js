// Registers the dice-fulfilment method and the settings, and pairs.

import { inform, warn } from "./chat.js";
import { Link } from "./link.js";
import { addressOf, Tower, TowerError } from "./tower.js";
import { METHOD } from "./waiting.js";

const UNREACHED = "It does not answer. Check its address, that sharing is on, and that it is showing a pairing code.";

/** @type {Tower | undefined} */
let tower;
/** @type {Link | undefined} */
let link;

const settings = () => /** @type {foundry.helpers.ClientSettings} */ (game.settings);

/** The token is kept with its address, so that a mistyped address is never sent it. */
function connect() {
  tower?.close();
  const { address, token } = JSON.parse(settings().get(METHOD, "pairing") || "{}");
  if (!token) return;
  tower = new Tower(address, token);
  link = new Link(tower, () => settings().get(METHOD, "chat"));
  link.start();
}

/** @param {string} typed The code, or the whole link that holds it. */
async function pair(typed) {
  if (!typed.trim()) return;
  await settings().set(METHOD, "code", "");
  try {
    const [url, code] = typed.includes("#pair=") ? typed.split("#pair=") : [settings().get(METHOD, "address"), typed];
    const address = addressOf(url ?? "");
    const known = new Tower(address, tower?.address === address ? tower.token : "");
    const { token } = await known.pair(code ?? "", `Foundry: ${game.user?.name}`).catch((error) => {
      throw error.status ? error : new TowerError(UNREACHED);
    });
    await settings().set(METHOD, "pairing", JSON.stringify({ address, token }));
    await settings().set(METHOD, "address", address);
    inform("Paired. Now choose it for your dice, under Configure Dice.");
    connect();
  } catch (error) {
    warn(error instanceof Error ? error.message : `${error}`);
  }
}

Hooks.once("init", () => {
  /** @type {Omit<CONFIG.Dice.FulfillmentMethod, "resolver">} The types require a resolver. Foundry has its own. */
  const method = { label: "Dice tower", icon: '<i class="fa-solid fa-dice"></i>', interactive: true };
  Object.assign(CONFIG.Dice.fulfillment.methods, { [METHOD]: method });
  const own = /** @type {const} */ ({ scope: "client", config: true });
  settings().register(METHOD, "address", {
    ...own,
    name: "Tower's address",
    hint: "As the tower shows it under Pair a phone. After changing it, pair again.",
    type: String,
    default: "http://dicetower.local:8011",
  });
  settings().register(METHOD, "code", {
    ...own,
    name: "Pairing code",
    hint: "In the tower's menu, choose Pair a phone. Type the code here and save, within two minutes.",
    type: String,
    default: "",
    onChange: (code) => void pair(code),
  });
  settings().register(METHOD, "chat", {
    ...own,
    name: "Send loose throws to chat",
    hint: "Every roll at the tower that Foundry did not ask for.",
    type: Boolean,
    default: false,
  });
  settings().register(METHOD, "pairing", { ...own, config: false, type: String, default: "" });
});

Hooks.once("ready", connect);
Hooks.on("createChatMessage", (message) => link?.given.hear(message));
// A game master may reveal a message later, and a module may add a die to it.
Hooks.on("updateChatMessage", (message) => link?.given.hear(message));
