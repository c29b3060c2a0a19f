// Elements, markers, axes and the tooltip. Names only ever enter the page as text nodes.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const DASHES = { "-": "none", "--": "7 4", "-.": "9 3 2 3", ":": "2 3" };

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS(SVG, tag), attributes, children);

const spell = (value, unit = "") =>
  value.toLocaleString("en-US", { maximumSignificantDigits: 4 }) + unit;

// Corners evenly spaced in angle, whose distances from the centre repeat `radii`.
const ring = (corners, turn, radii = [1.2]) =>
  Array.from({ length: corners }, (_, index) => {
    const angle = 2 * Math.PI * (turn + index / corners);
    const radius = radii[index % radii.length];
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });

// By matplotlib's letters, so that the page and the figures agree.
const OUTLINES = {
  o: ring(16, 0, [1]),
  s: ring(4, 1 / 8, [1.3]),
  D: ring(4, 0, [1.3]),
  d: ring(4, 0, [1.4, 0.8]),
  "^": ring(3, 0, [1.35]),
  ">": ring(3, 1 / 4, [1.35]),
  v: ring(3, 1 / 2, [1.35]),
  "<": ring(3, 3 / 4, [1.35]),
  p: ring(5, 0),
  h: ring(6, 0),
  "*": ring(10, 0, [1.5, 0.6]),
  P: ring(12, -1 / 8, [0.4, 1.3, 1.3]),
  X: ring(12, 0, [0.4, 1.3, 1.3]),
};

function marker(look, x, y) {
  const radius = look.markersize ? 5.5 : 3.6;
  const outline = OUTLINES[look.marker];
  const polygon = (corners, fill) =>
    svg("polygon", {
      points: corners.map(([dx, dy]) => [x + radius * dx, y + radius * dy]).join(" "),
      fill,
      stroke: look.color,
    });
  if (look.fillstyle === "full") return [polygon(outline, look.color)];
  const half = outline.map(([dx, dy]) => [Math.min(dx, 0), dy]);
  const hollow = polygon(outline, "white");
  return look.fillstyle === "left" ? [hollow, polygon(half, look.color)] : [hollow];
}

// A curve through places in pixels: its line, if it has one, and its markers.
function stroke(look, places, marked = places) {
  const group = svg("g");
  if (look.linestyle !== "none")
    group.append(
      svg("polyline", {
        points: places.join(" "),
        fill: "none",
        stroke: look.color,
        "stroke-width": 1.25 * (look.linewidth ?? 1.5),
        "stroke-dasharray": DASHES[look.linestyle],
      }),
    );
  if (look.marker) group.append(...marked.flatMap(([x, y]) => marker(look, x, y)));
  return group;
}

function evenTicks(low, high, most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = [1, 2, 5, 10]
    .map((each) => each * power)
    .find((each) => (high - low) / each <= most);
  const first = Math.ceil(low / step);
  return Array.from(
    { length: Math.floor(high / step) - first + 1 },
    (_, at) => (first + at) * step,
  );
}

function logTicks(low, high, most) {
  if (high / low < 3) return evenTicks(low, high, most);
  const decades = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++) decades.push(power);
  const within = (mantissas) =>
    decades
      .flatMap((power) => mantissas.map((mantissa) => mantissa * 10 ** power))
      .filter((tick) => low <= tick && tick <= high);
  const sets = [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]].map(within);
  const stride = Math.ceil(sets[3].length / most);
  return sets.find((set) => set.length <= most) ?? sets[3].filter((_, at) => at % stride === 0);
}

// Maps a scale's values onto the pixels from `start` to `end`, with a tick in every `gap` or more.
function axis(scale, values, start, end, gap) {
  const warp = scale.is_log ? Math.log : (value) => value;
  const unwarp = scale.is_log ? Math.exp : warp;
  const most = Math.max(3, Math.floor(Math.abs(end - start) / gap));
  let low = scale.is_log ? warp(Math.min(...values)) : 0;
  let high = scale.steps.length ? scale.steps.length - 1 : warp(Math.max(...values));
  const margin = 0.04 * (high - low) || 0.05;
  high += margin;
  if (scale.is_log || scale.steps.length) low -= margin;
  const stride = Math.ceil(scale.steps.length / most);
  return {
    place: (value) => start + ((warp(value) - low) / (high - low)) * (end - start),
    spell: (value) => scale.steps[value] ?? spell(value, scale.unit),
    ticks: scale.steps.length
      ? [...scale.steps.keys()].filter((step) => step % stride === 0)
      : (scale.is_log ? logTicks : evenTicks)(unwarp(low), unwarp(high), most),
  };
}

const tooltip = document.body.appendChild(html("div", { id: "tooltip", role: "status" }));
tooltip.hidden = true;

// Beside a place in the window, and inside the window's width.
function showTooltip(x, y, title, lines) {
  tooltip.replaceChildren(html("strong", {}, title), ...lines.map((line) => html("div", {}, line)));
  tooltip.hidden = false;
  tooltip.style.left = "0";
  const room = document.documentElement.clientWidth - tooltip.offsetWidth - 8;
  const above = y + tooltip.offsetHeight + 14 > innerHeight;
  tooltip.style.left = `${scrollX + Math.max(0, Math.min(x + 14, room))}px`;
  tooltip.style.top = `${scrollY + y + (above ? -tooltip.offsetHeight - 14 : 14)}px`;
}

function hideTooltip() {
  tooltip.hidden = true;
}
