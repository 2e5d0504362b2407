// Keeps a result whole on any phone, at any size of text: it is drawn smaller until it fits.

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
  new ResizeObserver(fit).observe(main);
  document.fonts.addEventListener("loadingdone", fit);
  return fit;
}
