// A chart of stacked bars. They are HTML, so that long names wrap.

const total = (parts) => parts.reduce((sum, part) => sum + part, 0);

function barRow(chart, [name, parts, remark], limit) {
  const stack = html("div", { class: "stack" });
  let room = limit;
  parts.forEach((part, index) => {
    const piece = stack.appendChild(html("span"));
    piece.style.background = chart.looks[index][1].color;
    piece.style.width = `calc((100% - 5em) * ${Math.max(0, Math.min(part, room)) / limit})`;
    room -= part;
  });
  // The parts and the limit were rounded apart.
  const cut = room < -limit / 1000 ? " (cut)" : "";
  stack.append(html("small", {}, remark || spell(total(parts), chart.x.unit) + cut));
  const row = html("div", { class: "bar", tabindex: 0 }, html("div", {}, name), stack);
  const lines = parts.map((part, index) => {
    const share = ((100 * part) / total(parts)).toFixed(1);
    return `${chart.looks[index][0]}: ${spell(part, chart.x.unit)} (${share}%)`;
  });
  row.onpointerenter = row.onfocus = () => {
    const box = stack.getBoundingClientRect();
    showTooltip(box.left, box.bottom - 8, name, remark ? [remark] : [chart.x.label, ...lines]);
  };
  row.onpointerleave = row.onblur = hideTooltip;
  return row;
}

function drawBars(chart, { bars, limit }) {
  return [
    html("div", { class: "y-title" }, chart.x.title),
    ...bars.map((bar) => barRow(chart, bar, limit)),
  ];
}

function barLegend(chart) {
  const entries = chart.looks.map(([name, look]) => {
    const swatch = svg(
      "svg",
      { width: 14, height: 14 },
      svg("rect", { width: 14, height: 14, fill: look.color }),
    );
    return html("span", {}, swatch, name);
  });
  return html("div", { class: "legend parts" }, ...entries);
}
