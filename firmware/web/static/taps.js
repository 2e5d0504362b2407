// One rule for every control: a tap counts only if the person has had time to see what it lands on.
// So a control rests as it appears, and all of them rest after a tap and until the tower has answered it.

const SEEING_MS = 450;
const CONTROLS = "button:not(.corner), nav a";

const readyAt = new WeakMap();
let allReadyAt = 0;
let pending = 0;

const isResting = (control) => pending > 0 || performance.now() < Math.max(allReadyAt, readyAt.get(control) ?? 0);

function mark() {
  for (const control of document.querySelectorAll(CONTROLS)) control.ariaDisabled = isResting(control) ? "true" : null;
  document.body.classList.toggle("pending", pending > 0);
}

function markNowAndLater() {
  mark();
  setTimeout(mark, SEEING_MS + 20);
}

/** For controls that have just been drawn. */
export function restWithin(part) {
  for (const control of part.querySelectorAll(CONTROLS)) readyAt.set(control, performance.now() + SEEING_MS);
  markNowAndLater();
}

export function restAll() {
  allReadyAt = performance.now() + SEEING_MS;
  markNowAndLater();
}

/** Takes no tap until the work is done. */
export async function whilePending(work) {
  pending++;
  mark();
  try {
    return await work();
  } finally {
    pending--;
    restAll();
  }
}

function screenTap(event) {
  const control = event.target.closest(CONTROLS) ?? (event.target.matches("dialog") && event.target);
  if (!control) return;
  const byEnterKey = event.detail === 0 && document.activeElement.matches("input");
  if (byEnterKey ? pending > 0 : isResting(control)) {
    event.preventDefault();
    event.stopPropagation();
  } else if (!control.matches("a")) restAll();
}

addEventListener("click", screenTap, true);
