// Setting Discord up. The tower never gives the address back.

import { button, field, form, html, redraw, typing } from "./dom.js";
import { read, request } from "./link.js";
import { askFirst, attempt, change, runsTable, toast } from "./session.js";
import { whilePending } from "./taps.js";

export const discord = html("div.part");
let changing = false; // A new address, unlike Turn off, keeps the rolls that are waiting.

export async function drawDiscord() {
  if (!runsTable()) return redraw(discord, null, () => []);
  const { on } = await read("/api/discord");
  redraw(discord, [on, changing], () => [html("h2", "Discord"), on && sending(), (!on || changing) && asking()]);
}

function sending() {
  const stop = () => attempt(() => change("/api/discord", { method: "DELETE" }).then(drawDiscord));
  const offerChange = () => {
    changing = !changing;
    attempt(drawDiscord);
  };
  return html(
    "div.card.row",
    html("span.about", html("b", "Rolls go to Discord")),
    button("Change", offerChange, { look: "quiet" }),
    button("Turn off", () => askFirst("Stop sending rolls to Discord?", "Stop sending", stop, "Rolls that are still waiting will never be sent."), { look: "quiet" }),
  );
}

function asking() {
  const address = typing({ required: true, inputmode: "url", maxlength: 1000, enterkeyhint: "go" });
  const send = async () => (await request("/api/discord", { method: "PUT", body: { webhook: address.value } })).json();
  const submit = () =>
    attempt(async () => {
      toast((await whilePending(send)).note);
      changing = false;
      await drawDiscord();
    });
  return [
    html("p", "In the channel's settings, choose Integrations, Webhooks and Copy Webhook URL. Paste it here."),
    form(submit, field("Webhook address", address), html("button.main", { type: "submit" }, "Send rolls there")),
  ];
}
