// The timeline and the event list both show one window of the run. Text is only ever appended as text nodes.

const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("data").textContent);
const timeline = byId("timeline");

const WINDOW_S_MIN = 0.01;
const PAGE_ROWS = 200;
const CHAR_PX = 6.6;
const PT_PX = 1.45;
const AXIS_PX = 26;
const DAY_S = 86400;
const TICKS_S = [0.001, 0.01, 0.1, 0.5, 1, 5, 15, 60, 300, 900, 1800, 3600, 10800, 21600, 43200]
  .concat([1, 2, 7, 14, 28, 91, 364, 1456].map((days) => days * DAY_S));
// The protocol's own bookkeeping, unticked at first. A kind that is not named here is shown.
const QUIET_KINDS = [
  "ack", "ballot", "beat", "bid", "claim", "entry", "finish", "link", "prompt", "replica", "store", "taken", "thread",
  "vote", "zone",
];
const HATCHES = { "/": "M-1 1l2-2M0 6l6-6M5 7l2-2", "\\": "M-1 5l2 2M0 0l6 6M5-1l2 2", x: "M0 6l6-6M0 0l6 6", ".": "M2 3h2" };

const failures = run.checks.filter((check) => !check.ok && check.t !== null);
const events = run.events
  .map(([t, kind, machine, text]) => ({ t, kind, machines: [machine], text }))
  .concat(failures.map((c) => ({ t: c.t, kind: "failure", machines: c.machines, text: `${c.name}: ${c.detail}`, check: c })))
  .sort((a, b) => a.t - b.t);
const endS = Math.max(run.endS, WINDOW_S_MIN);
const view = { fromS: 0, spanS: endS, cursorS: null, failure: null };

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => filled(document.createElementNS(timeline.namespaceURI, tag), attributes, children);

// Time.

const inZone = (parts) => new Intl.DateTimeFormat("en-US", { timeZone: run.zone, hourCycle: "h23", ...parts });
const calendar = inZone({ year: "numeric", month: "short", weekday: "short", day: "2-digit", timeZoneName: "longOffset" });

// The person's clock at `t`: its distance from UTC, and its words.
function local(t) {
  const ms = Math.round((run.startS + t) * 1000);
  const part = Object.fromEntries(calendar.formatToParts(ms).map(({ type, value }) => [type, value]));
  const [, sign, hours = 0, minutes = 0, seconds = 0] = part.timeZoneName.match(/GMT(?:([+-])(\d+):(\d+):?(\d+)?)?/);
  const offsetS = (sign === "-" ? -1 : 1) * (hours * 3600 + minutes * 60 + Number(seconds));
  const time = new Date(ms + offsetS * 1000).toISOString().slice(11, 23);
  return { offsetS, time, date: `${part.weekday} ${part.day} ${part.month}`, month: `${part.month} ${part.year}` };
}

function stamp(t, chars = 8) {
  const { date, time } = local(t);
  return `${date} ${time.slice(0, chars)}`;
}

function* ticks(widthPx) {
  const stepS = TICKS_S.find((s) => (s / view.spanS) * widthPx >= 90) ?? TICKS_S.at(-1);
  const baseS = run.startS + local(view.fromS).offsetS;
  for (let n = Math.ceil((baseS + view.fromS) / stepS); n * stepS - baseS <= view.fromS + view.spanS; n++) {
    const rough = n * stepS - baseS;
    // Across a change of daylight saving, long steps follow the person's clock.
    const t = stepS > 3600 ? n * stepS - run.startS - local(rough).offsetS : rough;
    const { date, time, month } = local(t);
    const chars = stepS < 1 ? 12 : stepS < 60 ? 8 : 5;
    yield [t, stepS > 28 * DAY_S ? month : stepS >= DAY_S || time === "00:00:00.000" ? date : time.slice(0, chars)];
  }
}

// The timeline.

const namesPx = () => Math.min(Math.max(...run.lanes.map((lane) => lane.name.length)) * 8 + 14, timeline.clientWidth / 3);
const plotPx = () => Math.max(timeline.clientWidth - namesPx() - 12, 1);
const visible = (t) => t >= view.fromS - 1e-6 && t <= view.fromS + view.spanS + 1e-6;
const paint = (style, index) => ({ fill: style.hatch ? `url(#hatch-${index})` : style.fill, stroke: style.edge, "stroke-width": 0.8 });

function hatch(style, index) {
  const tile = svg("rect", { width: 6, height: 6, fill: style.fill });
  const strokes = svg("path", { d: HATCHES[style.hatch] ?? "", stroke: style.edge });
  return svg("pattern", { id: `hatch-${index}`, width: 6, height: 6, patternUnits: "userSpaceOnUse" }, tile, strokes);
}

function point(style, x, y, ...children) {
  const radius = (style.size_pt * PT_PX) / 2;
  const points = style.outline.map(([dx, dy]) => `${x + dx * radius},${y - dy * radius}`).join(" ");
  return svg("polygon", { points, fill: style.fill, stroke: style.edge, "stroke-width": 0.8 }, ...children);
}

function drawTimeline() {
  const lanesHigh = run.lanes.at(-1).top + run.lanes.at(-1).height;
  const lanePx = Math.min(60, Math.max(44, 480 / lanesHigh));
  const [left, width, bottom] = [namesPx(), plotPx(), lanesHigh * lanePx];
  const x = (t) => left + Math.min(Math.max((t - view.fromS) / view.spanS, 0), 1) * width;
  const across = (y, stroke) => svg("line", { x1: left, x2: left + width, y1: y, y2: y, stroke });
  const down = (t, attributes) => svg("line", { x1: x(t), x2: x(t), y1: 0, y2: bottom, ...attributes });
  const text = (x, y, words, attributes) => svg("text", { x, y, dy: "0.35em", "text-anchor": "middle", ...attributes }, words);
  const drawn = new DocumentFragment();

  drawn.append(svg("defs", {}, ...run.bars.map(hatch)), across(bottom, "#7b8794"));
  for (const [t, label] of ticks(width)) {
    const middle = Math.min(x(t), timeline.clientWidth - (label.length * CHAR_PX) / 2);
    drawn.append(down(t, { stroke: "#e4e7eb" }), text(middle, bottom + AXIS_PX / 2, label, { class: "tick" }));
  }
  for (const lane of run.lanes) {
    const middle = (lane.top + lane.height / 2) * lanePx;
    const face = lane.is_machine ? { "font-weight": 600 } : { "font-style": "italic" };
    drawn.append(across(lane.top * lanePx, "#d9dee3"), text(left - 10, middle, lane.name, { "text-anchor": "end", ...face }));
    if (lane.is_machine) drawn.append(across(middle, "#7b8794"));
  }
  run.bars.forEach((style, index) => {
    for (const [fromS, untilS, top, under, labels, detail] of style.spans) {
      if (untilS < view.fromS || fromS > view.fromS + view.spanS) continue;
      const box = { x: x(fromS), y: top * lanePx, width: Math.max(x(untilS) - x(fromS), 1), height: (under - top) * lanePx };
      drawn.append(svg("rect", { ...box, ...paint(style, index) }, svg("title", {}, `${detail}\n${stamp(fromS)} to ${stamp(untilS)}`)));
      const label = labels.find((words) => (words.length + 1) * CHAR_PX <= box.width);
      const halo = { fill: style.ink, stroke: style.fill, "stroke-width": style.hatch ? 5 : 0, "stroke-linejoin": "round", "paint-order": "stroke" };
      if (label) drawn.append(text(box.x + box.width / 2, box.y + box.height / 2, label, halo));
    }
  });
  for (const style of run.points) {
    const freePx = new Map();
    for (const [t, y, detail] of style.spots) {
      if (!visible(t) || x(t) < (freePx.get(y) ?? 0)) continue;
      freePx.set(y, x(t) + style.pitch_pt * PT_PX);
      drawn.append(point(style, x(t), y * lanePx, svg("title", { "data-t": t }, detail)));
    }
  }
  for (const check of failures.filter((check) => visible(check.t))) {
    drawn.append(down(check.t, { class: "failure", stroke: "#b53d00", "stroke-width": 2, "stroke-dasharray": "6 3" }));
  }
  if (view.cursorS !== null && visible(view.cursorS)) drawn.append(down(view.cursorS, { class: "cursor", stroke: "#1f2933" }));
  timeline.setAttribute("height", bottom + AXIS_PX);
  timeline.replaceChildren(drawn);
}

function drawLegend() {
  const entry = (words, sample) => html("li", {}, svg("svg", { width: 22, height: 16 }, sample), words);
  byId("legend").append(
    ...run.bars.map((style, index) => entry(style.legend, svg("rect", { x: 1, y: 2, width: 20, height: 12, ...paint(style, index) }))),
    ...run.points.map((style) => entry(style.legend, point(style, 14, 8))),
    ...failures.slice(0, 1).map(() => entry("a check fails", svg("path", { d: "M14 0v16", stroke: "#b53d00", "stroke-width": 2, "stroke-dasharray": "6 3" }))),
  );
}

// The events.

function matching() {
  const kinds = new Set([...byId("kinds").querySelectorAll(":checked")].map((box) => box.value));
  const machine = byId("machine").value;
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  return events.filter((event) => {
    if (!visible(event.t) || !kinds.has(event.kind) || (machine && !event.machines.includes(machine))) return false;
    const line = words.length ? `${event.kind} ${event.machines} ${event.text}`.toLowerCase() : "";
    return words.every((word) => line.includes(word));
  });
}

function eventRow(event) {
  const cells = [stamp(event.t, 12), event.machines.join(", "), event.kind, event.text].map((words) => html("td", {}, words));
  const row = html("tr", event.check ? { class: "failure" } : {}, ...cells);
  row.onclick = () => {
    view.cursorS = event.t;
    drawTimeline();
  };
  return row;
}

// A page of rows at a time, around the failure if it is among them, so that a month's list is as quick as an hour's.
function listEvents() {
  const found = matching();
  const body = byId("events").tBodies[0];
  const anchor = found.findIndex((event) => event.check === view.failure);
  let first = Math.max(anchor - PAGE_ROWS / 2, 0);
  let last = first;
  const extend = (earlier, later) => {
    body.prepend(...found.slice(Math.max(first - earlier, 0), first).map(eventRow));
    body.append(...found.slice(last, last + later).map(eventRow));
    [first, last] = [Math.max(first - earlier, 0), last + later];
    byId("more-earlier").hidden = first === 0;
    byId("more-later").hidden = last >= found.length;
  };
  body.replaceChildren();
  extend(0, PAGE_ROWS);
  byId("more-earlier").onclick = () => extend(PAGE_ROWS, 0);
  byId("more-later").onclick = () => extend(0, PAGE_ROWS);
  byId("count").value = `${found.length.toLocaleString("en")} of ${events.length.toLocaleString("en")} match, in the timeline's window`;
  const scroller = byId("scroller");
  scroller.scrollTop = anchor < 0 ? 0 : body.rows[anchor - first].offsetTop - scroller.clientHeight / 2;
}

function offerFilters() {
  const counts = new Map();
  for (const { kind } of events) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  for (const kind of [...counts.keys()].sort()) {
    const box = html("input", { type: "checkbox", value: kind });
    box.checked = !QUIET_KINDS.includes(kind);
    byId("kinds").append(html("label", {}, box, `${kind} `, html("small", {}, counts.get(kind).toLocaleString("en"))));
  }
  byId("machine").append(...run.machines.map((name) => new Option(name, name)));
  for (const id of ["kinds", "machine", "filter"]) byId(id).oninput = listEvents;
}

// The window.

function show(fromS, spanS) {
  view.spanS = Math.min(Math.max(spanS, WINDOW_S_MIN), endS);
  view.fromS = Math.min(Math.max(fromS, 0), endS - view.spanS);
  const untilS = view.fromS + view.spanS;
  const chars = view.spanS < 10 ? 12 : 8;
  byId("window").value = `${stamp(view.fromS, chars)} to ${stamp(untilS, chars)}, ${run.zone}`;
  Object.assign(timeline.dataset, { fromS: view.fromS, untilS });
  drawTimeline();
  listEvents();
}

// The moment at `share` of the way across stays where it is.
function zoom(factor, share = 0.5) {
  const spanS = Math.max(view.spanS * factor, WINDOW_S_MIN);
  show(view.fromS + share * (view.spanS - spanS), spanS);
}

function zoomOnMark(factor) {
  const t = view.cursorS ?? view.failure?.t;
  zoom(factor, t !== undefined && visible(t) ? (t - view.fromS) / view.spanS : 0.5);
}

const move = (share) => show(view.fromS + share * view.spanS, view.spanS);

// A cause lies a grace or two before its failure, so more is shown before than after.
function showFailure(check) {
  const spanS = Math.min(4 * run.graceS, endS);
  Object.assign(view, { failure: check, cursorS: null });
  show(check.t - 0.75 * spanS, spanS);
}

function offerZoom() {
  const actions = [
    ["zoom-in", "+=", () => zoomOnMark(0.5)],
    ["zoom-out", "-", () => zoomOnMark(2)],
    ["earlier", ["ArrowLeft"], () => move(-0.25)],
    ["later", ["ArrowRight"], () => move(0.25)],
    ["whole", "0", () => show(0, endS)],
  ];
  for (const [id, , act] of actions) byId(id).onclick = act;
  timeline.onkeydown = (event) => {
    const action = actions.find(([, keys]) => keys.includes(event.key));
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action[2]();
  };
  timeline.onwheel = (event) => {
    if (event.deltaY > 0 && view.spanS === endS) return; // With nothing left to zoom out to, the page scrolls.
    event.preventDefault();
    const share = (event.clientX - timeline.getBoundingClientRect().left - namesPx()) / plotPx();
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) move(event.deltaX / plotPx());
    else zoom(2 ** (event.deltaY / (event.deltaMode ? 8 : 250)), Math.min(Math.max(share, 0), 1));
  };
  timeline.onpointerdown = (grab) => {
    const fromS = view.fromS;
    timeline.setPointerCapture(grab.pointerId);
    timeline.onpointermove = (event) => show(fromS - ((event.clientX - grab.clientX) / plotPx()) * view.spanS, view.spanS);
  };
  timeline.onlostpointercapture = () => (timeline.onpointermove = null);
  // Writing a date is slow, so a mark gets its own only when it is pointed at.
  timeline.onpointerover = ({ target }) => {
    const title = target.querySelector(":scope > [data-t]");
    title?.append(`\n${stamp(Number(title.dataset.t))}`);
    title?.removeAttribute("data-t");
  };
  addEventListener("resize", drawTimeline);
}

function listChecks() {
  for (const check of run.checks) {
    const detail = html("td", {}, check.detail);
    if (failures.includes(check)) {
      const button = html("button", {}, "Show the moment");
      button.onclick = () => showFailure(check);
      detail.append(" ", button);
    }
    const mark = html("td", { class: check.ok ? "pass" : "fail" }, check.ok ? "✓ pass" : "✗ FAIL");
    byId("checks").tBodies[0].append(html("tr", check.ok ? {} : { class: "failure" }, mark, html("td", {}, check.name), detail));
  }
}

listChecks();
drawLegend();
offerFilters();
offerZoom();
if (failures.length) showFailure(failures.reduce((a, b) => (b.t < a.t ? b : a)));
else show(0, endS);
