// What a chart shows in a view. The drawing, the tooltips, the table and the CSV all start here.

const TIMES = "\u00d7";
const spell = (value) => value.toLocaleString("en", { maximumSignificantDigits: 4 });

// The baseline's ratios are stored, and `unit` is what one of them is worth.
function measure(scale, stored, unit, axes) {
  if (stored === null)
    return { drawn: null, cells: scale.baseline ? [null, null] : [null], text: "" };
  if (scale.steps.length) {
    const step = scale.steps[stored];
    return { drawn: stored, cells: [step], text: `${scale.quantity}: ${step}` };
  }
  const amount = scale.baseline ? stored * unit : stored;
  const ratio = scale.baseline ? ` (${spell(stored)}${TIMES} ${scale.baseline})` : "";
  return {
    drawn: axes === "ratios" ? stored : amount,
    cells: scale.baseline ? [amount, stored] : [amount],
    text: `${scale.quantity}: ${spell(amount)} ${scale.unit}${ratio}`,
  };
}

function headingsOf({ quantity, unit, baseline }) {
  const amount = unit ? `${quantity}, ${unit}` : quantity;
  return baseline ? [amount, `${quantity} relative to ${baseline}`] : [amount];
}

// A curve that is no manager's, such as an oracle's, is always there.
function curvePoints(chart, data, view) {
  const shown = data.curves.filter(([name]) =>
    isChosen(view, { manager: allManagers.includes(name) && name }),
  );
  const order = chart.looks.map(([name]) => name);
  const curves = shown.toSorted(([one], [other]) => order.indexOf(one) - order.indexOf(other));
  const points = curves.flatMap(([name, marks], series) =>
    marks.map(([storedX, storedY, heap, label, isLabelBelow], index) => {
      const x = measure(chart.x, storedX, data.units[0], view.axes);
      const y = measure(chart.y, storedY, data.units[1], view.axes);
      return {
        series,
        index,
        x: x.drawn,
        y: y.drawn,
        label,
        isLabelBelow,
        isChosen: Boolean(heap) && heap === view.heap,
        tooltip: [heap ? `${name} at ${heap}` : name, x.text, y.text].filter(Boolean).join("\n"),
        cells: [name, heap ?? "", ...x.cells, ...y.cells],
      };
    }),
  );
  return {
    names: curves.map(([name]) => name),
    header: ["Curve", "Heap", ...headingsOf(chart.x), ...headingsOf(chart.y)],
    level: chart.level && measure(chart.y, chart.level, data.units[1], view.axes).drawn,
    points,
  };
}

function barPoints(chart, data, view) {
  const bars = data.bars.filter(([manager]) => isChosen(view, { manager }));
  const names = chart.looks.map(([name]) => name);
  const measured = (stored) => measure(chart.x, stored, data.units[0], view.axes);
  const points = bars.flatMap(([name, parts], row) =>
    parts.map((part, series) => {
      const { drawn, text, cells } = measured(part);
      const share = `${spell((100 * part) / parts.reduce((sum, each) => sum + each))}%`;
      const tooltip = `${name}\n${names[series]}: ${share}\n${text}`;
      return { series, row, x: drawn, tooltip, cells: [name, names[series], ...cells] };
    }),
  );
  const rows = bars.map(([name, parts, remark], row) => {
    const total = measured(parts.reduce((sum, each) => sum + each, 0)).drawn;
    return { row, name, total, text: remark || spell(total) };
  });
  return { names, header: ["Manager", "Part", ...headingsOf(chart.x)], points, rows };
}

// Null if the chart has nothing for the view's program.
function pointsOf(chart, view) {
  const data = chart.views.find((each) => isChosen(view, each));
  if (!data) return null;
  const heap = data.heap ? `, collectors at a heap of ${data.heap}` : "";
  const shown = (chart.y ? curvePoints : barPoints)(chart, data, view);
  const rings = shown.points.some((point) => point.isChosen)
    ? `, with rings at a heap of ${view.heap}`
    : "";
  return { subject: `${data.program}${heap}${rings}.`, ...shown };
}
