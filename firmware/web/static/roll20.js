// Sends each public roll to Roll20 once, through the Beyond20 extension, if this browser has turned that on.

import { messageOf } from "./beyond20.js";
import { button, html, redraw } from "./dom.js";
import { read, withStorage } from "./link.js";
import { session } from "./session.js";

const SWITCH = "dicetower-roll20";
const LEFT_AT = "dicetower-roll20-left";
const RELOAD_MS = 60_000; // after a longer absence, the rolls made meanwhile are old news
const RETRY_MS = 2000;

export const roll20 = html("div.part");
let hasExtension = false;
let after = null; // the last change that this page has seen
let queue = Promise.resolve();

const isOn = () => withStorage((storage) => storage.getItem(SWITCH)) === "on";

/** The page must then follow the tower even from a tab in the background. */
export const sendsToRoll20 = () => hasExtension && isOn();

/** Reads and replaces the last change that any tab has sent. Unlike localStorage, IndexedDB lets one tab in at a time. */
async function swapPlace(next) {
  const settled = (request, event) =>
    new Promise((resolve, reject) => Object.assign(request, { [event]: resolve, onerror: reject, onabort: reject }));
  const opening = indexedDB.open("dicetower-roll20");
  opening.onupgradeneeded = () => opening.result.createObjectStore("places");
  await settled(opening, "onsuccess");
  const transaction = opening.result.transaction("places", "readwrite");
  const [places, log] = [transaction.objectStore("places"), session.view.simulated ? "demo" : "play"];
  const reading = places.get(log);
  reading.onsuccess = () => places.put(next(reading.result), log);
  await settled(transaction, "oncomplete").finally(() => opening.result.close());
  return reading.result;
}

async function start() {
  const isReload = Date.now() - withStorage((storage) => storage.getItem(LEFT_AT)) < RELOAD_MS;
  const newest = (await read("/api/changes")).after;
  const resumed = (place = newest) => Math.min(place, newest);
  const place = resumed(await swapPlace(resumed));
  after = isReload ? place : newest;
}

async function catchUp() {
  if (!(sendsToRoll20() && session.view)) return;
  if (after === null) await start();
  const { after: end, changes } = await read(`/api/changes?after=${after}`);
  if (end < after) await swapPlace(() => end); // the tower has another log
  for (const change of changes) {
    const sent = await swapPlace((place = 0) => Math.max(place, change.change));
    const isReplaced = change.status !== "standing" && changes.some((other) => other.replaces === change.roll);
    if (sent >= change.change || isReplaced || !isOn()) continue;
    document.dispatchEvent(new CustomEvent("Beyond20_SendMessage", { detail: [messageOf(change)] }));
  }
  after = end;
  if (changes.length) await catchUp();
}

let retry = 0;

/** The roll log may have changed. */
export function wakeRoll20() {
  clearTimeout(retry);
  queue = queue.then(catchUp).then(
    () => drawRoll20(""),
    (error) => {
      drawRoll20(error.message ?? "This browser cannot store which rolls it has sent.");
      retry = setTimeout(wakeRoll20, RETRY_MS);
    },
  );
}

function turn(on) {
  withStorage((storage) => {
    storage.setItem(SWITCH, on ? "on" : "off");
    storage.removeItem(LEFT_AT);
  });
  switched();
}

function switched() {
  after = null;
  dispatchEvent(new Event("roll20"));
  wakeRoll20();
}

function drawRoll20(trouble) {
  const on = isOn();
  const steps = `Install the Beyond20 extension in a desktop browser, add ${location.origin}/* to its custom domains, and reload this page.`;
  const state = !hasExtension ? "Beyond20 is not active here" : on ? "Rolls go to Roll20" : "Beyond20 is ready";
  const advice = hasExtension ? trouble || "Keep this page and your game open in this browser." : steps;
  redraw(roll20, [on, state, advice], () => [
    html("h2", "Roll20"),
    html(
      "div.card.row",
      html("span.about", html("b", state), html("small", advice)),
      (on || hasExtension) && button(on ? "Stop sending" : "Send to Roll20", () => turn(!on), { look: on ? "quiet" : "main" }),
    ),
  ]);
}

function greet() {
  if (hasExtension) return;
  hasExtension = true;
  switched();
}

// The second follows the first, and is there for a page that was too slow to hear that.
for (const name of ["Beyond20_Loaded", "Beyond20_NewSettings"]) document.addEventListener(name, greet);
addEventListener("storage", ({ key }) => key === SWITCH && switched());
addEventListener("pagehide", () => sendsToRoll20() && after !== null && withStorage((storage) => storage.setItem(LEFT_AT, Date.now())));
drawRoll20("");
