// A chart of stacked bars. They are HTML, so that long names wrap.

const total = (parts) => parts.reduce((sum, part) => sum + part, 0);

function barRow(chart, [name, parts, remark], longest) {
  const stack = html("div", { class: "stack" });
  parts.forEach((part, index) => {
    const piece = stack.appendChild(html("span"));
    piece.style.background = chart.looks[index][1].color;
    piece.style.width = `calc((100% - 4em) * ${part / longest})`;
  });
  stack.append(html("small", {}, remark || spell(total(parts), chart.x.unit)));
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

function drawBars(chart, bars) {
  const longest = Math.max(...bars.map(([, parts]) => total(parts)));
  return [
    html("div", { class: "y-title" }, chart.x.title),
    ...bars.map((bar) => barRow(chart, bar, longest)),
  ];
}

function barLegend(chart) {
  const entries = chart.looks.map(([name, look]) => {
    const swatch = svg("svg", { width: 14, height: 14 }, svg("rect", { width: 14, height: 14, fill: look.color }));
    return html("span", {}, swatch, name);
  });
  return html("div", { class: "legend parts" }, ...entries);
}
