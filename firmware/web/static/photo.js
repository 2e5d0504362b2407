// A throw from this phone's own camera. A file input opens it, since that needs no HTTPS.

import { button, html } from "./dom.js";
import { request } from "./link.js";
import { attempt, session } from "./session.js";
import { whilePending } from "./taps.js";

// Never redrawn: the page sleeps while the camera is open, and the photo comes back to this very element.
const camera = html("input", { type: "file", accept: "image/*", capture: "environment", hidden: true, onchange: send });
const reading = html("div.camera.photo");
let shownWith = null;
let latest = null;
let earlier = null; // the answer can come before that view does, and a newer one may take its place
let turn = null; // in which the camera was opened

export const photoPart = html("div.part", camera, reading);

function openCamera() {
  turn = session.view.turn;
  camera.click();
}

export const photoButton = () => button("Photo", openCamera, { "aria-label": "Take a photo of the dice" });

/** The photo stays only as long as the view that it led to. */
export function drawPhoto(view) {
  if (view.tag === shownWith) earlier = null;
  else if (view.tag !== earlier) show(null);
  latest = view.tag;
}

function show(jpeg) {
  if (reading.firstChild) URL.revokeObjectURL(reading.firstChild.src);
  const alt = "Your photo, with the readings drawn on it";
  reading.replaceChildren(...(jpeg ? [html("img", { src: URL.createObjectURL(jpeg), alt })] : []));
}

async function send() {
  const [file] = camera.files;
  if (!file) return;
  show(null);
  const upload = async () => {
    const answer = await request("/api/photo", { method: "POST", file, headers: { Turn: turn ?? session.view.turn } });
    const jpeg = await answer.blob();
    shownWith = answer.headers.get("View-Tag");
    earlier = latest;
    show(jpeg);
  };
  await attempt(() => whilePending(upload));
  camera.value = "";
  turn = null;
}
