// Keeps each figure drawn for the chosen view.

const tooltip = document.getElementById("tooltip");

function showTooltip(handler, event, item, text) {
  tooltip.hidden = !text;
  if (!text) return;
  tooltip.textContent = text;
  const room = document.documentElement.clientWidth - tooltip.offsetWidth - 4;
  tooltip.style.translate = `${Math.min(event.pageX + 12, room)}px ${event.pageY + 14}px`;
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function valueTable({ header, points }) {
  const spelt = (cell) => (typeof cell === "number" ? spell(cell) : (cell ?? ""));
  const row = (tag, cells) => element("tr", ...cells.map((cell) => element(tag, spelt(cell))));
  return element("table", row("th", header), ...points.map(({ cells }) => row("td", cells)));
}

function lackOf(shown, view) {
  if (!shown && page.means.includes(view.program))
    return "This is for one program at a time. Choose one at the top of the page.";
  return "There is nothing to show for this program, heap and choice of managers.";
}

function setUpChart(figure) {
  const chart = JSON.parse(figure.querySelector("script").textContent);
  const plot = figure.querySelector(".plot");
  const values = figure.querySelector("details");
  let drawing, shown;

  const showValues = () =>
    values.lastChild.replaceChildren(values.open && shown ? valueTable(shown) : "");
  values.ontoggle = showValues;
  for (const button of figure.querySelectorAll("button"))
    button.onclick = () =>
      save(button.textContent.toLowerCase(), chart, figure.querySelector("figcaption").textContent);

  viewListeners.push(async (view) => {
    const width = plot.clientWidth;
    drawing?.finalize();
    shown = pointsOf(chart, view);
    showValues();
    const isEmpty = !shown?.points.length;
    figure.classList.toggle("empty", isEmpty);
    // Each drawing has an element of its own, so one that is late cannot replace a newer one.
    const container = element("div", isEmpty ? `${chart.title}: ${lackOf(shown, view)}` : "");
    plot.replaceChildren(container);
    if (isEmpty) return;
    // Text then follows the theme, and is black on paper, without being drawn again.
    const spec = specOf(chart, shown, { axes: view.axes, width, ink: "currentColor" });
    drawing = vegaView(spec, { renderer: "svg", container, tooltip: showTooltip });
    await drawing.runAsync();
  });
}

document.querySelectorAll("figure").forEach(setUpChart);
viewListeners.push(() => (tooltip.hidden = true));

// A phone resizes its window as it scrolls, but only the width matters.
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== drawnWidth) showView();
  drawnWidth = innerWidth;
});
