// Builds elements. Strings only ever become text nodes, so names stay text.

import { restWithin } from "./taps.js";

function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...shown(children));
  return element;
}

const shown = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** html("p.note", {title: "x"}, "text"): the attributes are optional, and falsy children are left out. */
export function html(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const element = dress(document.createElement(tag), attributes, rest);
  element.classList.add(...classes.filter(Boolean));
  return element;
}

export const svg = (tag, attributes, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const byId = (id) => document.getElementById(id);

const drawnFrom = new WeakMap();
const nameOf = (control) => control.getAttribute("aria-label") ?? control.textContent;

/** Rebuilds a part only when its data has changed, and keeps the focus, so a screen reader keeps its place.
 * A row that was scrolled sideways stays so. */
export function redraw(part, data, build) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(part) === key) return false;
  drawnFrom.set(part, key);
  const focused = part.contains(document.activeElement) && nameOf(document.activeElement);
  const rows = () => [...part.querySelectorAll("[role=group]")];
  const scrolled = new Map(rows().map((row) => [nameOf(row), row.scrollLeft]));
  part.replaceChildren(...shown([build()]));
  for (const row of rows()) row.scrollLeft = scrolled.get(nameOf(row)) ?? 0;
  restWithin(part);
  if (focused !== false) {
    const same = [...part.querySelectorAll("button:enabled, [tabindex]")].find((each) => nameOf(each) === focused);
    if (!same) part.tabIndex = -1;
    (same ?? part).focus({ preventScroll: true });
  }
  return true;
}

export const button = (label, onclick, { look = "", ...attributes } = {}) =>
  html(`button.${look}`, { type: "button", onclick, ...attributes }, label);

export const field = (label, input) => html("label.field", html("span", label), input);

export const typing = (attributes) =>
  html("input", { autocomplete: "off", autocapitalize: "off", autocorrect: "off", spellcheck: "false", ...attributes });

export function form(onsubmit, ...children) {
  const submit = (event) => {
    event.preventDefault();
    onsubmit();
  };
  return html("form", { onsubmit: submit }, children);
}

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
