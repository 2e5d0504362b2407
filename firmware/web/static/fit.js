// Keeps a result whole on any phone, at any size of text: it is drawn smaller until it fits.

import { html } from "./dom.js";

const SMALLEST = 0.35;
const STEP = 0.92;

const main = document.querySelector("main");

/** `part` starts the page, and is to end within sight. It is fitted again whenever that room changes. */
export function fitted(part) {
  function fit() {
    const isCut = () => part.getBoundingClientRect().bottom + main.scrollTop > main.getBoundingClientRect().bottom;
    part.classList.add("measured");
    for (let zoom = 1; zoom >= SMALLEST; zoom *= STEP) {
      part.style.setProperty("--zoom", zoom);
      if (!isCut() && part.scrollWidth <= part.clientWidth) break;
    }
    part.classList.remove("measured");
  }
  // The ruler is as wide as a letter, so it changes with the size of the text.
  const [observer, ruler] = [new ResizeObserver(fit), main.appendChild(html("div.ruler"))];
  for (const each of [main, ruler]) observer.observe(each);
  document.fonts.addEventListener("loadingdone", fit);
  return fit;
}
