// The tower itself: its tray, pairing, and the phones that are paired.

import { camera } from "./activity.js";
import { begin } from "./dice.js";
import { discord, drawDiscord } from "./discord.js";
import { button, byId, field, form, html, redraw, typing } from "./dom.js";
import { keepToken, read, request } from "./link.js";
import { roll20 } from "./roll20.js";
import { askFirst, attempt, change, openSheet, runsTable, session, toast } from "./session.js";
import { whilePending } from "./taps.js";

const pairing = html("div.part");
const webcam = html("div.buttons");
const tray = html("div.part", html("h2", "The tray"), camera(), webcam);
byId("tower").append(tray, pairing, discord, roll20);
let loadedAt = null;

const deviceName = () => navigator.userAgent.match(/iPhone|iPad|Android/)?.[0] ?? "Computer";

export function pair(code) {
  return attempt(async () => {
    const asked = { method: "POST", body: { code, name: deviceName() } };
    const phone = await whilePending(async () => (await request("/api/pair", asked)).json());
    keepToken(phone.token);
    toast(phone.player ? `Paired as ${phone.player}'s phone.` : "Paired. This phone can run the table.");
    dispatchEvent(new Event("paired"));
  });
}

export const towerButtons = (view) => [[runsTable() && view.has_camera && button("Calibrate", () => begin("calibrate"))]];

export function drawTower(view, logChanges) {
  tray.hidden = !view.has_camera;
  if (!runsTable()) redraw(pairing, session.phone, () => [session.phone && phoneRow(session.phone), invitation()]);
  else if (loadedAt !== logChanges) listPhones().catch(() => {}); // the stream says if this phone is unpaired or cut off
  if (!session.phone || loadedAt !== logChanges) drawDiscord().catch(() => {});
  if (!session.phone || loadedAt !== logChanges) offerWebcams().catch(() => {});
  loadedAt = logChanges;
}

async function offerWebcams() {
  const offered = runsTable() && (await read("/api/camera")).can_choose;
  redraw(webcam, offered, () => offered && button("Choose camera", () => begin("choose-camera"), { look: "quiet" }));
}

/** The tower may have no screen, so the code is shown here too. */
export const invitePlayer = (player) =>
  attempt(async () => {
    const asked = { method: "POST", body: { player } };
    const { title, url, caption, picture } = await whilePending(async () => (await request("/api/invitation", asked)).json());
    openSheet(title, [
      new URL(url).hostname === "127.0.0.1" && html("p", "No phone can open this yet. Turn on Sharing in the tower's menu, and pair again."),
      html("img.code", { src: picture, alt: "The code to scan" }),
      html("p", `Scan this with ${player}'s phone within two minutes, or open the address and type the code on its Tower tab.`),
      html("p", html("b", caption)),
    ]);
  });

function invitation() {
  const code = typing({ required: true, maxlength: 20, autocapitalize: "characters", enterkeyhint: "go" });
  const submit = async () => (await pair(code.value)) && (location.hash = "table");
  return [
    html("h2", "Run the table from here"),
    html("p", "In the tower's menu, choose Pair a phone. Scan the code that it shows, or type it."),
    html("p.quiet", "If the tower has no screen, run dicetower phones pair on its computer."),
    form(submit, field("Pairing code", code), html("button.main", { type: "submit" }, "Pair")),
  ];
}

function phoneRow({ id, name, paired, player }) {
  const mine = id === session.phone?.id;
  const unpair = () => attempt(() => change(`/api/phones/${id}`, { method: "DELETE" }));
  const since = new Date(paired * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return html(
    "div.card.row",
    html("span.about", html("b", name, mine && " (this one)"), html("small", player && `Only ${player} · `, since)),
    button("Unpair", () => askFirst(`Unpair ${name}?`, "Unpair it", unpair), {
      look: "quiet",
      "aria-label": `Unpair ${name}`,
    }),
  );
}

async function listPhones() {
  const phones = await read("/api/phones");
  if (runsTable()) redraw(pairing, [phones, session.phone], () => [html("h2", "Paired phones"), phones.map(phoneRow)]);
}
