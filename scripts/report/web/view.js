// The reader's choice of program, heap, axes and managers. The address alone holds it: a control
// only changes the address, and the controls and all else are then set from that.

const page = JSON.parse(document.querySelector("header script").textContent);
const form = document.querySelector("form");
const boxes = [...form.querySelectorAll("[name=manager]")];
const allManagers = boxes.map((box) => box.value);
const usualManagers = boxes.filter((box) => box.defaultChecked).map((box) => box.value);
const MENUS = ["program", "heap", "axes"];
const viewListeners = [];

function offered(name, value) {
  const options = [...form.elements[name].options];
  const option = options.find((each) => each.value === value);
  return (option ?? options.find((each) => each.defaultSelected))?.value ?? "";
}

// Whatever the address lacks, or the page does not offer, is as at first.
function readView() {
  const address = new URLSearchParams(location.hash.slice(1));
  const view = Object.fromEntries(MENUS.map((name) => [name, offered(name, address.get(name))]));
  const named = address.has("manager") ? address.getAll("manager") : usualManagers;
  view.managers = allManagers.filter((name) => named.includes(name));
  view.section = address.get("section");
  return view;
}

function addressOf(view) {
  const pairs = [...MENUS, "section"]
    .filter((name) => view[name])
    .map((name) => [name, view[name]]);
  if (JSON.stringify(view.managers) !== JSON.stringify(usualManagers))
    for (const name of view.managers.length ? view.managers : [""]) pairs.push(["manager", name]);
  return `#${new URLSearchParams(pairs)}`;
}

function isChosen(view, { program, heap, manager }) {
  return (
    (!program || program === view.program) &&
    (!heap || heap === view.heap) &&
    (!manager || view.managers.includes(manager))
  );
}

const sections = new Map(
  [...document.querySelectorAll("nav a")].map((link) => [link, link.hash.slice(1)]),
);

// Resolves when the charts are drawn. The body is `aria-busy` until then.
async function showView() {
  const view = readView();
  for (const name of MENUS) form.elements[name].value = view[name];
  for (const box of boxes) box.checked = view.managers.includes(box.value);
  form.elements.count.value = `${view.managers.length} of ${boxes.length}`;
  for (const element of document.querySelectorAll("[data-program], [data-heap], [data-manager]"))
    element.hidden = !isChosen(view, element.dataset);
  for (const row of document.querySelectorAll("[data-marked-heap]"))
    row.classList.toggle("marked", row.dataset.markedHeap === view.heap);
  for (const [link, section] of sections) link.href = addressOf({ ...view, section });
  document.title = `${view.program}: ${document.querySelector("h1").textContent}`;
  document.body.ariaBusy = true;
  await Promise.all(viewListeners.map((listener) => listener(view)));
  document.body.ariaBusy = false;
}

// What is above may change its height, and the section being read should stay where it is.
async function choose(changes) {
  const headings = [...document.querySelectorAll("h2")];
  const top = (heading) => heading?.getBoundingClientRect().top ?? 0;
  const anchor = scrollY ? headings.findLast((each) => top(each) < innerHeight / 2) : undefined;
  const before = top(anchor);
  history.pushState(null, "", addressOf({ ...readView(), section: null, ...changes }));
  await showView();
  scrollBy(0, top(anchor) - before);
}

async function followAddress() {
  await showView();
  document.getElementById(readView().section)?.scrollIntoView();
}

form.onchange = () =>
  choose({
    ...Object.fromEntries(MENUS.map((name) => [name, form.elements[name].value])),
    managers: boxes.filter((box) => box.checked).map((box) => box.value),
  });
for (const [name, managers] of Object.entries({ all: allManagers, none: [], usual: usualManagers }))
  form.elements[name].onclick = () => choose({ managers });
addEventListener("click", ({ target }) => {
  const menu = form.querySelector("details");
  if (!menu.contains(target)) menu.open = false;
});
addEventListener("hashchange", followAddress);
addEventListener("pageshow", followAddress);
form.inert = false;
