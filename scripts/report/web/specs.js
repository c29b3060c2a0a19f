// Turns a chart's description and its points into a Vega specification. Names go in only as data,
// never into an expression. `ink` is the colour of text, and stands in for black.

const SHAPES = {
  o: "circle",
  s: "square",
  D: "diamond",
  d: "M0,-1.2L.7,0L0,1.2L-.7,0Z",
  "^": "triangle-up",
  v: "triangle-down",
  "<": "triangle-left",
  ">": "triangle-right",
  P: "cross",
  X: "M-1,-.5L-.5,-1L0,-.5L.5,-1L1,-.5L.5,0L1,.5L.5,1L0,.5L-.5,1L-1,.5L-.5,0Z",
  p: "M0,-1.1L1.05,-.34L.65,.9L-.65,.9L-1.05,-.34Z",
  h: "M0,-1.1L.95,-.55L.95,.55L0,1.1L-.95,.55L-.95,-.55Z",
  "*": "M0,-1.4L.35,-.45L1.3,-.45L.55,.2L.8,1.15L0,.55L-.8,1.15L-.55,.2L-1.3,-.45L-.35,-.45Z",
};
const DASHES = { "--": [6, 3], ":": [2, 3], "-.": [6, 3, 2, 3] };
const FILLS = { none: 0, left: 0.45 };
const WIDE = 780;
const CHARACTER = 6.6;
const TITLE_CHARACTER = 9.5;
const BAR_PITCH = 22;

const bySeries = (scale) => ({ scale, field: "series" });
const value = (constant) => ({ value: constant });

// An ordinal scale for each property of a look, from a series' number.
function lookScales(chart, names, ink) {
  const looks = names.map((name) => new Map(chart.looks).get(name));
  const properties = {
    name: (look, series) => names[series],
    colour: (look) => (look.color === "#000000" ? ink : look.color),
    shape: (look) => SHAPES[look.marker] ?? (chart.y ? "stroke" : "square"),
    fill: (look) => FILLS[look.fillstyle] ?? 1,
    dash: (look) => DASHES[look.linestyle] ?? [],
    thickness: (look) => 1.2 * (look.linewidth ?? 1.5),
    course: (look) => (look.drawstyle ? "step-after" : "linear"),
    legendDash: (look) => (look.marker ? [] : (DASHES[look.linestyle] ?? [])),
    size: (look) => (look.marker ? 2.4 * (look.markersize ?? 4.5) ** 2 : 0),
    legendSize: (look) => (look.marker || !chart.y ? 90 : 400),
  };
  return Object.entries(properties).map(([name, read]) => ({
    name,
    type: "ordinal",
    domain: [...names.keys()],
    range: looks.map(read),
  }));
}

// Below the plot, it starts under the labels of the y axis, which take up `indent`.
function legendOf(names, width, { height, indent }) {
  const isBeside = width > WIDE;
  const entry = 34 + CHARACTER * Math.max(...names.map((name) => name.length));
  const lookUp = (scale) => ({ scale, field: "value" });
  return {
    fill: "colour",
    stroke: "colour",
    shape: "shape",
    size: "legendSize",
    ...(isBeside
      ? { orient: "right" }
      : { orient: "none", legendX: -indent, legendY: height + 48 }),
    direction: isBeside ? "vertical" : "horizontal",
    columns: isBeside ? 1 : Math.max(1, Math.floor((width - 30) / entry)),
    labelLimit: isBeside ? 260 : width - 60,
    symbolLimit: 0,
    encode: {
      labels: { update: { text: lookUp("name") } },
      symbols: {
        update: { fillOpacity: lookUp("fill"), strokeDash: lookUp("legendDash") },
      },
    },
  };
}

// Round numbers, as many as there is room for. Vega's own labels skip most of a short range.
function logTicks([low, high], most) {
  if (high / low < 3)
    return vega["vega-scale"]
      .scale("linear")()
      .domain([low, high])
      .ticks(Math.max(most - 1, 4));
  let ticks;
  for (const mantissas of [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]]) {
    ticks = [];
    for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++)
      ticks.push(...mantissas.map((mantissa) => mantissa * 10 ** power));
    ticks = ticks.filter((tick) => low <= tick && tick <= high);
    if (ticks.length <= most) break;
  }
  return ticks;
}

// Returns a scale and its axis, named "x" or "y".
function scaleAndAxis(name, description, values, axes, tickCount) {
  const [low, high] = vega["vega-util"].extent(values.filter((each) => each !== null)) ?? [];
  const range = name === "x" ? "width" : "height";
  const suffix = axes === "ratios" && description.baseline ? TIMES : "";
  const label = (text) => ({ labels: { update: { text } } });
  const axis = {
    scale: name,
    orient: name === "x" ? "bottom" : "left",
    title: description.titles[axes],
    tickCount,
    encode: label({ signal: `format(datum.value, ',.6~r') + '${suffix}'` }),
  };
  if (description.steps.length) {
    const domain = [...description.steps.keys()];
    const steps = { name: "steps", type: "ordinal", domain, range: description.steps };
    const encode = label({ scale: "steps", field: "value" });
    return [[{ name, type: "point", domain, range, padding: 0.3 }, steps], { ...axis, encode }];
  }
  if (!description.is_log) return [[{ name, domain: [0, 1.03 * high || 1], range }], axis];
  const room = name === "y" ? 0.13 : 0.06; // a mark's label lies above or below it
  const margin = Math.max((high / low) ** room, 1.01);
  const domain = low ? [low / margin, high * margin] : [1, 10];
  return [
    [{ name, type: "log", domain, range }],
    { ...axis, values: logTicks(domain, tickCount), tickCount: 99 },
  ];
}

function curveSpec(chart, shown, axes, width, ink) {
  const { points, level } = shown;
  const levels = level ? [level] : [];
  const xTicks = Math.min(Math.floor(width / 90), 10);
  const [xScales, xAxis] = scaleAndAxis(
    "x",
    chart.x,
    points.map(({ x }) => x),
    axes,
    xTicks,
  );
  const [yScales, yAxis] = scaleAndAxis(
    "y",
    chart.y,
    [...points.map(({ y }) => y), ...levels],
    axes,
    8,
  );
  const place = { x: { scale: "x", field: "x" }, y: { scale: "y", field: "y" } };
  const across = { x: value(0), x2: { signal: "width" } };
  const stroke = { stroke: bySeries("colour"), strokeDash: bySeries("dash") };
  const tooltip = { field: "tooltip" };
  const mark = (name, type, data, update) => ({ name, type, from: { data }, encode: { update } });
  const looks = new Map(chart.looks);
  const placed = points.filter(({ x }) => x !== null);
  // As in matplotlib, `markevery` is a start and a stride, or [-1] for the last point alone.
  const marked = placed.filter(({ series, index }, at) => {
    const [turn, turns] = looks.get(shown.names[series]).markevery ?? [0, 1];
    return turn < 0 ? placed[at + 1]?.series !== series : index % turns === turn;
  });
  return {
    height: Math.min(Math.max(0.5 * width, 240), 340),
    indent: 30,
    data: [
      { name: "points", values: placed },
      { name: "marked", values: marked },
      { name: "chosen", values: placed.filter(({ isChosen }) => isChosen) },
      { name: "labelled", values: placed.filter(({ label }) => label) },
      { name: "flat", values: points.filter(({ x }) => x === null) },
      { name: "baseline", values: levels.map((y) => ({ y })) },
    ],
    scales: [...xScales, ...yScales],
    axes: [xAxis, yAxis],
    marks: [
      mark("reference", "rule", "baseline", {
        ...across,
        y: place.y,
        stroke: value(ink),
        opacity: value(0.5),
      }),
      mark("levels", "rule", "flat", {
        ...across,
        y: place.y,
        ...stroke,
        strokeWidth: value(1.5),
        tooltip,
      }),
      {
        type: "group",
        from: { facet: { name: "curve", data: "points", groupby: "series" } },
        marks: [
          mark("curves", "line", "curve", {
            ...place,
            ...stroke,
            interpolate: bySeries("course"),
            strokeWidth: bySeries("thickness"),
          }),
        ],
      },
      mark("markers", "symbol", "marked", {
        ...place,
        shape: bySeries("shape"),
        size: bySeries("size"),
        fill: bySeries("colour"),
        fillOpacity: bySeries("fill"),
        stroke: bySeries("colour"),
      }),
      mark("rings", "symbol", "chosen", {
        ...place,
        size: value(260),
        stroke: bySeries("colour"),
        fill: value("none"),
      }),
      mark("callouts", "text", "labelled", {
        ...place,
        dy: { signal: "datum.isLabelBelow ? 20 : -12" },
        text: { field: "label" },
        align: { signal: "['left', 'center', 'right'][floor(3 * scale('x', datum.x) / width)]" },
        limit: { signal: "0.66 * width" },
        fontWeight: value("bold"),
        fill: value(ink),
      }),
      mark("targets", "symbol", "points", {
        ...place,
        size: value(260),
        fill: value("transparent"),
        tooltip,
      }),
    ],
  };
}

function barSpec(chart, { points, rows }, axes, width, ink) {
  const longest = (key) => CHARACTER * (2 + Math.max(...rows.map((row) => row[key].length)));
  const indent = Math.min(0.35 * width, longest("name"));
  // The axis goes on past the longest bar, to leave room for the label at its end.
  const length = width - indent - (width > WIDE ? 0.3 * width : 10);
  const totals = rows.map(({ total }) => (total * length) / Math.max(length - longest("text"), 40));
  const [xScales, xAxis] = scaleAndAxis("x", chart.x, totals, axes, Math.floor(width / 130));
  const domain = [...rows.keys()];
  const names = { labels: { update: { text: { scale: "managers", field: "value" } } } };
  const stack = { type: "stack", groupby: ["row"], field: "x", as: ["start", "end"] };
  const parts = {
    x: { scale: "x", field: "start" },
    x2: { scale: "x", field: "end" },
    y: { scale: "y", field: "row" },
    height: { scale: "y", band: 1 },
    fill: bySeries("colour"),
    tooltip: { field: "tooltip" },
  };
  const labels = {
    x: { scale: "x", field: "total", offset: 4 },
    y: { scale: "y", field: "row", band: 0.5 },
    baseline: value("middle"),
    fill: value(ink),
    text: { field: "text" },
  };
  return {
    height: BAR_PITCH * rows.length,
    indent,
    data: [
      { name: "points", values: points, transform: [stack] },
      { name: "rows", values: rows },
    ],
    scales: [
      ...xScales,
      { name: "y", type: "band", domain, range: "height", padding: 0.2 },
      { name: "managers", type: "ordinal", domain, range: rows.map(({ name }) => name) },
    ],
    axes: [
      xAxis,
      {
        scale: "y",
        orient: "left",
        grid: false,
        labelOverlap: false,
        labelLimit: indent,
        encode: names,
      },
    ],
    marks: [
      { name: "bars", type: "rect", from: { data: "points" }, encode: { update: parts } },
      { name: "totals", type: "text", from: { data: "rows" }, encode: { update: labels } },
    ],
  };
}

// Lines of at most so many characters, unless a word is longer.
function wrap(text, length) {
  return text.match(new RegExp(`\\S.{0,${length - 1}}(?=\\s|$)|\\S{1,${length}}`, "g")) ?? [];
}

// `notes` go under the title, for a chart that will be seen without its page.
function specOf(chart, shown, { axes, width, ink, notes = "" }) {
  const own = (chart.y ? curveSpec : barSpec)(chart, shown, axes, width, ink);
  const title = wrap(chart.title, Math.floor(width / TITLE_CHARACTER));
  const subtitle = wrap(
    `${shown.subject} ${chart.subtitle} ${notes}`,
    Math.floor(width / CHARACTER),
  );
  const text = {
    labelColor: ink,
    titleColor: ink,
    labelFontSize: 12,
    titleFontSize: 12,
    titleFontWeight: 400,
  };
  const lines = { domainColor: ink, tickColor: ink, gridColor: ink, gridOpacity: 0.13, grid: true };
  return {
    ...own,
    description: `${chart.title}. ${shown.subject}`,
    width,
    padding: 4,
    autosize: { type: "fit-x", contains: "padding" },
    title: { text: title, subtitle, anchor: "start", frame: "bounds", offset: 10 },
    scales: [...own.scales, ...lookScales(chart, shown.names, ink)],
    legends: [legendOf(shown.names, width, own)],
    config: {
      axis: { ...text, ...lines, labelOverlap: "greedy", labelSeparation: 4 },
      legend: text,
      title: { color: ink, subtitleColor: ink, fontSize: 15 },
      symbol: { strokeWidth: 1.2 },
      mark: { aria: false },
    },
  };
}

// Expressions are interpreted, since the page's policy forbids making code from text.
function vegaView(spec, options) {
  const runtime = vega["vega-parser"].parse(spec, null, { ast: true });
  const expr = vega["vega-interpreter"].expressionInterpreter;
  return new vega["vega-view"].View(runtime, { ...options, expr });
}

for (const name of ["vega-transforms", "vega-view-transforms", "vega-encode"])
  Object.assign(vega["vega-dataflow"].transforms, vega[name]);
