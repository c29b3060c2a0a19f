// Saves the chart that is on the screen: in black on white, with its notes, and with its data.

const SAVED_WIDTH = 900;

// A leading apostrophe keeps a spreadsheet from taking text for a formula.
function csvCell(cell) {
  if (typeof cell !== "string") return cell === null ? "" : Number(cell.toPrecision(6));
  return `"${cell.replace(/^[=+\-@'\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

function csvOf(shown, view) {
  const rows = [
    ["Program", ...shown.header],
    ...shown.points.map(({ cells }) => [view.program, ...cells]),
  ];
  return rows.map((row) => `${row.map(csvCell).join(",")}\n`).join("");
}

async function svgOf(drawing, csv) {
  const image = new DOMParser().parseFromString(await drawing.toSVG(), "image/svg+xml");
  const metadata = image.createElementNS(image.documentElement.namespaceURI, "metadata");
  metadata.textContent = csv;
  image.documentElement.prepend(metadata);
  return new XMLSerializer().serializeToString(image);
}

async function contentOf(ending, chart, shown, view, notes) {
  const csv = csvOf(shown, view);
  if (ending === "csv") return new Blob([csv], { type: "text/csv" });
  const caveat = new Map(page.programs).get(view.program);
  const options = {
    axes: view.axes,
    width: SAVED_WIDTH,
    ink: "#1a1a1a",
    notes: `${notes} ${caveat}`,
  };
  const spec = { ...specOf(chart, shown, options), background: "white" };
  const drawing = vegaView(spec, { renderer: "none" });
  if (ending === "svg") return new Blob([await svgOf(drawing, csv)], { type: "image/svg+xml" });
  const canvas = await drawing.toCanvas(2);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

async function save(ending, chart, notes) {
  const view = readView();
  const link = document.createElement("a");
  link.href = URL.createObjectURL(
    await contentOf(ending, chart, pointsOf(chart, view), view, notes),
  );
  link.download = `${chart.name}-${view.program.replace(/[^\w.]+/g, "-")}.${ending}`;
  link.click();
}
