// The board. It fits whatever screen it is on, with no scrolling.

import { FACES } from "/look/shapes.js";
import { byId, counted, html, redraw } from "/static/dom.js";

const SILENCE_MS = 6000;
const TURN_MS = 10000;
const HEALTH = { fault: "⚠ Fault", silent: "? Silent", offline: "✕ Offline" };
const GONE_SECONDS = 12 * 3600;

const towers = new Map();
const cards = new Map();
let day = { rolls: 0, leaders: [], chain: null, faces: {} };
let now = 0;

const whose = ({ name, tower }) => [name || towers.get(tower)?.name, name && towers.get(tower)?.name];
const isHere = ({ health, roll }) => health !== "offline" || (roll && now - roll.time < GONE_SECONDS);

function card({ name, health, faults, roll }) {
  const marks = roll ? [roll.typed && "typed", roll.simulated && !day.simulated && "demo"].filter(Boolean) : [];
  const die = ({ kind, face, kept }) => html(kept ? "span.die" : "s.die", face, html("small", kind));
  return [
    html("h2", html("bdi", name), html("span.health", HEALTH[health] ?? "●")),
    html(
      "div.result",
      roll?.number != null && html("b.number", roll.number),
      html("span.verdict", roll?.headline ?? "No roll yet", html("small", [roll?.caption, ...marks].join(" "))),
    ),
    roll && html("p.who", roll.player && [html("bdi", roll.player), " · "], html("bdi", roll.check)),
    health === "fault"
      ? html("p.fault", faults[0])
      : roll && html("p.dice", roll.dice.map(die), roll.more > 0 && `+${roll.more}`),
  ];
}

function drawTowers(changed) {
  const here = [...towers].filter(([, tower]) => isHere(tower));
  here.sort(([, a], [, b]) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  for (const key of cards.keys()) if (!towers.has(key)) cards.delete(key);
  for (const key of changed) {
    const tower = towers.get(key);
    if (!tower) continue;
    const element = cards.get(key) ?? cards.set(key, html("article")).get(key);
    const isNews = element.dataset.roll && element.dataset.roll !== `${tower.roll?.id}`;
    element.className = `${tower.health} ${tower.roll?.tone ?? ""} ${tower.roll?.chain ? "chained" : ""}`;
    element.dataset.roll = tower.roll?.id;
    element.replaceChildren(...card(tower).filter(Boolean));
    if (isNews && here.length <= 40) element.animate({ outlineColor: ["var(--parchment)", "transparent"] }, 1500);
  }
  const keys = here.map(([key]) => key);
  const empty = () => html("p.empty", "No tower has joined yet. Set mqtt.url on each.");
  if (redraw(byId("towers"), keys, () => (keys.length ? keys.map((key) => cards.get(key)) : empty()))) fit();
  const online = here.filter(([, { health }]) => health === "ok" || health === "fault").length;
  const words = [`${online} of ${counted(here.length, "tower")} online`, `${counted(day.rolls, "roll")} today`];
  byId("counts").textContent = [day.simulated && "Simulated dice", ...words].filter(Boolean).join(" · ");
}

/** Picks the number of columns that gives the largest type. */
function fit() {
  const { clientWidth: width, clientHeight: height, childElementCount: count, style, classList } = byId("towers");
  const best = (across, down) => {
    const size = (columns) => Math.min(width / columns / across, height / Math.ceil(count / columns) / down);
    const columns = Array.from({ length: count }, (_, n) => n + 1).reduce((a, b) => (size(b) > size(a) ? b : a), 1);
    return [columns, size(columns)];
  };
  const crowded = best(14, 10)[1] < 15;
  const [columns, size] = crowded ? best(6.5, 3.6) : best(14, 10);
  classList.toggle("crowded", crowded);
  style.setProperty("--columns", columns);
  style.fontSize = `${size}px`;
}

function drawDay() {
  const { chain, leaders, faces } = day;
  const holder = chain && whose(chain).filter(Boolean).join(" · ");
  redraw(byId("chain"), [chain, holder], () => [
    html("h2", "Longest chain of 12s"),
    chain ? html("p", html("b", chain.length), html("bdi", holder)) : html("p.empty", "None yet"),
  ]);
  const rows = leaders.map((each) => [...whose(each), each.successes, each.checks]);
  const row = ([name, tower, successes, checks]) =>
    html("li", html("bdi", name), html("small", tower), html("b", successes), html("small", `of ${checks}`));
  redraw(byId("leaders"), rows, () => [html("h2", "Most successes today"), html("ol", rows.map(row))]);
  // The d12 has every other turn.
  const others = Object.keys(faces).filter((kind) => kind !== "d12");
  const turn = Math.floor(performance.now() / TURN_MS);
  const kind = others.length && (turn % 2 || !faces.d12) ? others[(turn >> 1) % others.length] : "d12";
  const counts = faces[kind] ?? FACES[kind].map(() => 0);
  const total = counts.reduce((sum, count) => sum + count);
  redraw(byId("faces"), [kind, counts], () => [
    html("h2", `${kind === "d100" ? "Tens die" : kind} faces · ${counted(total, "throw")}`),
    html(
      "div.bars",
      counts.map((count, place) => bar(FACES[kind][place], count, Math.max(1, ...counts))),
    ),
  ]);
}

function bar(face, count, most) {
  const fill = html("i");
  fill.style.height = `${(100 * count) / most}%`;
  return html("div", { role: "img", "aria-label": `${face}: ${count}` }, html("span", fill), html("small", face));
}

function listen() {
  const stream = new EventSource("/api/events");
  const lost = () => {
    clearTimeout(timer);
    stream.close();
    byId("trouble").textContent = "The board is out of reach, so this may be out of date.";
    setTimeout(listen, 1000);
  };
  let timer = setTimeout(lost, SILENCE_MS);
  stream.onerror = lost;
  stream.addEventListener("hall", ({ data }) => {
    clearTimeout(timer);
    timer = setTimeout(lost, SILENCE_MS);
    const news = JSON.parse(data);
    if (news.whole) towers.clear();
    for (const [key, tower] of Object.entries(news.towers)) tower ? towers.set(key, tower) : towers.delete(key);
    const relabel = news.day && news.day.simulated !== day.simulated;
    [day, now] = [news.day ?? day, news.time];
    byId("trouble").textContent = news.trouble ?? "";
    drawTowers(relabel ? [...towers.keys()] : Object.keys(news.towers));
    drawDay();
  });
}

new ResizeObserver(fit).observe(byId("towers"));
listen();
