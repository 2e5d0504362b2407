// A guided activity's panel, and the camera's picture with its draggable corners.

import { bars } from "./charts.js";
import { button, html, redraw, svg } from "./dom.js";
import { request } from "./link.js";
import { diceRow } from "./roll.js";
import { command, runsTable, session } from "./session.js";

const FRAME_MS = 300;
const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NUDGE = 0.01;

/** A live picture that fetches only while it is on the screen. */
export function camera() {
  const image = html("img", { alt: "The camera's picture of the tray", hidden: true, draggable: "false" });
  const excuse = html("p.quiet");
  const frame = html("div.camera", image, excuse);
  let fetching = false;

  async function fetchFrames() {
    fetching = true;
    while (frame.offsetParent) {
      const earlier = image.src;
      try {
        if (session.live) image.src = URL.createObjectURL(await (await request("/api/preview.jpg")).blob());
        excuse.textContent = "";
      } catch (error) {
        image.removeAttribute("src");
        excuse.textContent = error.message;
      }
      image.hidden = !image.src;
      if (earlier !== image.src) URL.revokeObjectURL(earlier);
      await new Promise((resolve) => setTimeout(resolve, image.hidden ? 5 * FRAME_MS : FRAME_MS));
    }
    fetching = false;
  }

  new IntersectionObserver(() => fetching || fetchFrames()).observe(frame);
  return frame;
}

const words = html("div.part");
const outline = html("div.outline");
const picture = camera();
const figures = html("div.part");
picture.append(outline);
let dragging = false;
let refusals = 0;

export function drawPanel(part, panel) {
  if (!panel) return part.replaceChildren();
  if (!part.hasChildNodes()) part.append(words, picture, figures);
  redraw(words, [panel.title, panel.lines, panel.warnings], () =>
    html(
      "div.card",
      html("h2", panel.title),
      panel.lines.map((line) => html("p", line)),
      panel.warnings.map((line) => html("p.warning", html("b", "!"), " ", line)),
    ),
  );
  picture.hidden = !panel.preview;
  const corners = runsTable() ? panel.corners : [];
  if (!dragging)
    redraw(outline, [corners, refusals], () => corners.length > 0 && handles(structuredClone(corners), part));
  redraw(figures, [panel.progress, panel.dice, panel.bars], () => [
    panel.progress !== null && html("progress", { value: String(panel.progress), "aria-label": "Progress" }),
    diceRow(panel.dice),
    panel.bars.length > 0 && html("div.card", bars(panel.bars)),
  ]);
}

function handles(corners, part) {
  const edge = svg("polygon", {});
  const knobs = corners.map((_, place) =>
    html("button.corner", { type: "button", "aria-label": `Corner ${place + 1}. Arrow keys move it.` }),
  );

  function layOut() {
    edge.setAttribute("points", corners.join(" "));
    knobs.forEach((knob, place) =>
      Object.assign(knob.style, { left: `${corners[place][0] * 100}%`, top: `${corners[place][1] * 100}%` }),
    );
  }

  function move(place, across, down) {
    corners[place] = [corners[place][0] + across, corners[place][1] + down].map((share) =>
      Math.min(1, Math.max(0, share)),
    );
    layOut();
  }

  async function drop() {
    dragging = false;
    if (await command("activity/corners", { corners }, null)) return;
    refusals++;
    drawPanel(part, session.view.panel);
  }

  knobs.forEach((knob, place) => {
    let last;
    knob.onpointerdown = (event) => {
      knob.setPointerCapture(event.pointerId);
      dragging = true;
      last = event;
    };
    // By how far the finger moves, not to where it is: it would hide the corner.
    knob.onpointermove = (event) => {
      if (!knob.hasPointerCapture(event.pointerId)) return;
      move(
        place,
        (event.clientX - last.clientX) / outline.clientWidth,
        (event.clientY - last.clientY) / outline.clientHeight,
      );
      last = event;
    };
    knob.onlostpointercapture = drop;
    knob.onkeydown = (event) => {
      if (!NUDGES[event.key]) return;
      event.preventDefault();
      dragging = true;
      move(place, ...NUDGES[event.key].map((step) => step * NUDGE));
    };
    knob.onkeyup = (event) => NUDGES[event.key] && drop();
  });
  layOut();
  return [svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" }, edge), knobs];
}

export const panelButtons = (view) => [
  ...view.panel.buttons.map(({ label }) => label && button(label, () => command("activity/press", { label }, view))),
  button("Cancel", () => command("cancel", undefined, view), { look: "quiet" }),
];
