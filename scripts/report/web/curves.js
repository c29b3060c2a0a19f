// A chart of curves, whose values show under the pointer or by the arrow keys.

const MARGINS = { left: 58, right: 14, top: 8, bottom: 26 };
const REACH_PIXELS = 40;
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

function grid(across, up, box) {
  const group = svg("g", { class: "grid" });
  for (const tick of across.ticks) {
    const x = across.place(tick);
    group.append(
      svg("line", { x1: x, x2: x, y1: box.top, y2: box.bottom }),
      svg("text", { x, y: box.bottom + 18, "text-anchor": "middle" }, across.spell(tick)),
    );
  }
  for (const tick of up.ticks) {
    const y = up.place(tick);
    group.append(
      svg("line", { x1: box.left, x2: box.right, y1: y, y2: y }),
      svg("text", { x: box.left - 6, y: y + 4, "text-anchor": "end" }, up.spell(tick)),
    );
  }
  return group;
}

// Dims every curve but the named one, or none if there is no such curve.
function emphasise(plot, name) {
  const curves = [...plot.querySelectorAll(".curve")];
  const isDrawn = curves.some((curve) => curve.dataset.name === name);
  for (const curve of curves) curve.classList.toggle("dim", isDrawn && curve.dataset.name !== name);
}

// `stops` has a list for each curve of {name, x, y, lines}; x is null on a level line.
function addReadout(plot, stops, middle) {
  const halo = plot.appendChild(svg("circle", { class: "halo", r: 0 }));
  let [curve, index] = [0, 0];

  function show(stop, x = stop?.x ?? middle) {
    emphasise(plot, stop?.name);
    build(halo, stop ? { cx: x, cy: stop.y, r: 9 } : { r: 0 }, []);
    if (!stop) return hideTooltip();
    const corner = plot.getBoundingClientRect();
    showTooltip(corner.left + x, corner.top + stop.y, stop.name, stop.lines);
  }

  function point(event) {
    const corner = plot.getBoundingClientRect();
    const [x, y] = [event.clientX - corner.left, event.clientY - corner.top];
    // A level line is near everywhere, so it yields to a marker that is close by.
    const distance = (stop) => Math.hypot(stop.x === null ? 8 : stop.x - x, stop.y - y);
    const nearest = stops
      .flat()
      .reduce((best, stop) => (distance(stop) < distance(best) ? stop : best));
    show(distance(nearest) <= REACH_PIXELS ? nearest : undefined, nearest.x ?? x);
  }

  plot.onpointermove = plot.onclick = point;
  plot.onpointerleave = plot.onblur = () => show();
  plot.onfocus = () => show(stops[curve][index]);
  plot.onkeydown = (event) => {
    if (event.key === "Escape") show();
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    const [curves, points] = ARROWS[event.key];
    curve = (curve + curves + stops.length) % stops.length;
    index = Math.max(0, Math.min(index + points, stops[curve].length - 1));
    show(stops[curve][index]);
  };
}

function drawCurves(chart, curves, width) {
  if (!curves.length)
    return [html("p", { class: "empty" }, "No selected manager has a run to show here.")];
  const height = Math.max(260, Math.min(420, 0.6 * width));
  const box = { ...MARGINS, right: width - MARGINS.right, bottom: height - MARGINS.bottom };
  const marks = curves.flatMap(([, own]) => own);
  const xs = marks.map(([x]) => x).filter((x) => x !== null);
  const ys = [...marks.map(([, y]) => y), ...(chart.level ? [chart.level] : [])];
  const across = axis(chart.x, xs.length ? xs : [1], box.left, box.right, width < 500 ? 48 : 70);
  const up = axis(chart.y, ys, box.bottom, box.top, 36);
  const plot = svg(
    "svg",
    {
      width,
      height,
      tabindex: 0,
      role: "img",
      "aria-label": `${chart.title}. Arrow keys read out values.`,
    },
    grid(across, up, box),
  );
  const level = (y) => [box.left, box.right].map((x) => [x, y]);
  if (chart.level)
    plot.append(
      svg("polyline", { class: "level", points: level(up.place(chart.level)).join(" ") }),
    );

  const looks = new Map(chart.looks);
  const stops = curves.map(([name, own]) =>
    own.map(([x, y, remark]) => ({
      name,
      x: x === null ? null : across.place(x),
      y: up.place(y),
      lines: [
        remark,
        x !== null && `${chart.x.label}: ${across.spell(x)}`,
        `${chart.y.label}: ${up.spell(y)}`,
      ].filter(Boolean),
    })),
  );
  const layers = stops.map((own) => ({ own, look: looks.get(own[0].name) }));
  for (const { own, look } of layers.sort((one, other) => one.look.zorder - other.look.zorder)) {
    const places = own[0].x === null ? level(own[0].y) : own.map(({ x, y }) => [x, y]);
    const [turn, turns] = look.markevery ?? [0, 1];
    const drawn = stroke(
      look,
      places,
      places.filter((_, at) => at % turns === turn),
    );
    plot.append(build(drawn, { class: "curve", "data-name": own[0].name }, []));
  }
  addReadout(plot, stops, width / 2);
  return [
    html("div", { class: "y-title" }, chart.y.title),
    plot,
    html("div", { class: "x-title" }, chart.x.title),
  ];
}
