// The menus and check boxes. A choice made in one chart holds in every other that offers it.

const chosen = new Map();
const selected = new Map();
const redraws = [];

function redrawAll() {
  hideTooltip();
  for (const redraw of redraws) redraw();
}

// Charts above may change their height, and the control that was used should stay where it is.
function applyFrom(control) {
  const before = control.getBoundingClientRect().top;
  redrawAll();
  scrollBy(0, control.getBoundingClientRect().top - before);
}

// `options` are [value, text] pairs. `read` gives the value in force, and shows it.
function menu(label, options, first = options[0][0]) {
  const select = html("select", {}, ...options.map(([, text]) => html("option", {}, text)));
  const indexOf = (wanted) => options.findIndex(([value]) => value === wanted);
  select.selectedIndex = indexOf(first);
  select.onchange = () => {
    chosen.set(label, options[select.selectedIndex][0]);
    applyFrom(select);
  };
  const element = html("label", { class: "menu" }, label, select);
  element.hidden = options.length < 2;
  function read() {
    if (indexOf(chosen.get(label)) >= 0) select.selectedIndex = indexOf(chosen.get(label));
    return options[select.selectedIndex][0];
  }
  return { element, read };
}

function curveLegend(chart, plot) {
  const isOn = (name) => selected.get(name) ?? !chart.hidden.includes(name);
  const boxes = new Map();

  function entry([name, look]) {
    const box = html("input", { type: "checkbox" });
    boxes.set(name, box);
    box.onchange = () => {
      selected.set(name, box.checked);
      applyFrom(box);
    };
    const sample = svg(
      "svg",
      { width: 28, height: 16 },
      stroke(
        look,
        [
          [0, 8],
          [28, 8],
        ],
        [[14, 8]],
      ),
    );
    const label = html("label", {}, box, sample, html("span", {}, name));
    label.onpointerenter = () => emphasise(plot, name);
    label.onpointerleave = () => emphasise(plot);
    return label;
  }

  function button(text, change) {
    const element = html("button", { type: "button" }, text);
    element.onclick = () => {
      for (const name of boxes.keys()) change(name);
      applyFrom(element);
    };
    return element;
  }

  const group = (title, isAdoptable) => {
    const looks = chart.looks.filter(([name]) => chart.adoptable.includes(name) === isAdoptable);
    const heading = looks.length && chart.adoptable.length ? [html("h4", {}, title)] : [];
    return [...heading, ...looks.map(entry)];
  };
  const element = html(
    "div",
    { class: "legend" },
    html(
      "div",
      { class: "buttons" },
      button("All", (name) => selected.set(name, true)),
      button("None", (name) => selected.set(name, false)),
      button("Reset", (name) => selected.delete(name)),
    ),
    ...group("Adoptable", true),
    ...group("Ideal or modelled", false),
  );
  redraws.push(() => boxes.forEach((box, name) => (box.checked = isOn(name))));
  return { element, isOn };
}

function setUpChart(figure) {
  const chart = JSON.parse(figure.querySelector("script").textContent);
  const distinct = (key) => [...new Set(chart.views.map((view) => view[key]))];
  let programs = distinct("program");
  // The mean of one program is that program.
  if (programs.length === 2 && programs[0] === null) programs = programs.slice(1);
  const program = menu(
    "Program",
    programs.map((name) => [name, name ?? chart.scope]),
  );
  const heap = menu(
    "Heap",
    distinct("heap").map((name) => [name, name]),
    chart.heap,
  );
  const plot = html("div", { class: "plot" });
  const legend = chart.y && curveLegend(chart, plot);
  const fixed = [
    program.element.hidden && `Program ${programs[0]}`,
    heap.element.hidden && chart.heap && `heap ${chart.heap}`,
  ].filter(Boolean);
  figure
    .querySelector("h3")
    .after(
      html("div", { class: "menus" }, fixed.join(", "), program.element, heap.element),
      html("div", { class: "chart" }, plot, legend ? legend.element : barLegend(chart)),
    );
  redraws.push(() => {
    const [name, size] = [program.read(), heap.read()];
    const view = chart.views.find((each) => each.program === name && each.heap === size);
    const curves = view.curves.filter(([curve]) => legend.isOn(curve));
    const drawn = legend ? drawCurves(chart, curves, plot.clientWidth) : drawBars(chart, view);
    plot.replaceChildren(...drawn);
  });
}

function setUpChoice(choice) {
  const passages = [...choice.children];
  const names = passages.map((passage) => passage.querySelector("h3").textContent);
  const { element, read } = menu(
    choice.dataset.label,
    names.map((name) => [name, name]),
  );
  choice.prepend(element);
  choice.classList.toggle("has-menu", !element.hidden);
  redraws.push(() => passages.forEach((passage, at) => (passage.hidden = names[at] !== read())));
}

document.querySelectorAll("figure").forEach(setUpChart);
document.querySelectorAll(".choice").forEach(setUpChoice);
redrawAll();

// A phone resizes its window as it scrolls, but only the width matters.
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== drawnWidth) redrawAll();
  drawnWidth = innerWidth;
});
