// Sliders, menus and buttons. They hold no state: Python says what to show and is told of changes.
import { isBehind, isBusy, send, sendNewest } from "./channel.js";
import { element, formatNumber, reconcile, setText } from "./dom.js";
import { card, presenter } from "./lecture.js";

let chosen = {};

export function drawControls(root, key, { items, received, row }) {
  root.className = `ps-part ps-controls ${row ? "ps-row" : "ps-column"}`;
  fill(root, items, { key, received });
}

// The values that the method chose for the sliders left on automatic.
export function showChosen(values) {
  chosen = values;
  for (const node of document.querySelectorAll(".ps-slider.ps-automatic")) node.refresh();
}

function fill(parent, items, panel) {
  reconcile(
    parent,
    items.map((item) => ({ ...item, panel })),
    (item) => `${item.type}:${item.name}`,
    (item) => {
      const control = BUILDERS[item.type]((value) => send(panel.key, { name: item.name, value }), item);
      control.node.dataset.name = item.name;
      const update = (spec) => {
        control.node.title = spec.help ?? "";
        control.update(spec, isBehind(spec.panel.received));
      };
      return { ...control, update };
    },
  );
}

// The change event would miss a value typed over the same value, such as the one that "auto" shows.
export function reportTyping(input, report) {
  const commit = () => {
    delete input.dataset.edited;
    report(input.value);
  };
  input.oninput = () => (input.dataset.edited = "yes");
  input.onblur = () => input.dataset.edited && commit();
  // Not `onkeydown`, which swallows the key whenever its handler gives false.
  input.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && commit());
}

function slider(report, { name, panel }) {
  const label = element("span", { className: "ps-label" });
  const automatic = element("button", { className: "ps-auto", onclick: () => report(null) }, "auto");
  const typed = element("input", { type: "text", inputMode: "decimal" });
  const range = element("input", { type: "range", min: 0, step: 1 });
  const node = element("div", { className: "ps-slider" }, label, automatic, typed, range);
  let spec;
  let held = false;
  let lastSent = null;

  const paint = (text) => {
    range.style.setProperty("--filled", `${(100 * range.value) / Math.max(1, range.max)}%`);
    range.ariaValueText = text;
    if (!typed.dataset.edited) typed.value = text;
  };
  const move = (dragging) => {
    const value = spec.steps[range.value];
    node.classList.remove("ps-automatic");
    paint(String(value));
    sendNewest(panel.key, { name, value, dragging }, value !== lastSent);
    lastSent = dragging ? value : null;
  };
  const release = () => {
    if (held && lastSent !== null) move(false);
    held = false;
  };
  range.onpointerdown = () => (held = true);
  range.onpointerup = range.onpointercancel = range.onblur = release;
  range.oninput = () => move(held);
  reportTyping(typed, report);
  node.refresh = () => {
    const value = spec.value ?? chosen[name];
    const gaps = spec.steps.map((step) => Math.abs(step - (value ?? spec.steps[spec.steps.length >> 1])));
    range.max = spec.steps.length - 1;
    range.value = gaps.indexOf(Math.min(...gaps));
    paint(value == null ? "" : spec.value == null ? formatNumber(value) : String(value));
  };
  const update = (next, behind) => {
    if (held || (behind && spec)) return;
    spec = next;
    setText(label, spec.label);
    range.ariaLabel = spec.label;
    typed.ariaLabel = `${spec.label}, typed`;
    typed.placeholder = spec.placeholder ?? "";
    automatic.hidden = !spec.optional;
    automatic.ariaPressed = spec.automatic;
    node.classList.toggle("ps-automatic", spec.value == null);
    node.refresh();
  };
  return { node, update };
}

// A control that is one input beside its label.
function labelled(className, input, show) {
  const label = element("span", { className: "ps-label" });
  const update = (spec, behind) => {
    setText(label, spec.label);
    input.ariaLabel = spec.label || spec.placeholder;
    if (!behind || !input.dataset.shown) show(spec);
    input.dataset.shown = "yes";
  };
  return { node: element("label", { className }, label, input), update };
}

function select(report) {
  const menu = element("select", { onchange: () => report(menu.value) });
  let listed;
  return labelled("ps-select", menu, ({ options, value }) => {
    if (listed !== (listed = JSON.stringify(options))) {
      menu.replaceChildren(...options.map(([value, text]) => element("option", { value }, text)));
    }
    menu.value = value;
  });
}

function toggle(report) {
  const box = element("input", { type: "checkbox", role: "switch", onchange: () => report(box.checked) });
  return labelled("ps-toggle", box, ({ value }) => (box.checked = value));
}

function entry(report, { longest }) {
  const box = element("input", { type: "text", maxLength: longest });
  reportTyping(box, report);
  return labelled("ps-entry", box, ({ value, placeholder }) => {
    box.placeholder = placeholder;
    if (!box.dataset.edited) box.value = value;
  });
}

function button(report) {
  const node = element("button", { className: "ps-button", onclick: () => report(true) });
  const update = ({ label, disabled, primary }) => {
    setText(node, label);
    node.disabled = disabled;
    node.classList.toggle("ps-primary", primary);
  };
  return { node, update };
}

function download(_, { name, panel }) {
  const control = button((value) => send(panel.key, { name, value, download: true }));
  control.node.classList.add("ps-download");
  return control;
}

function tabs(report) {
  const node = element("div", { role: "tablist" });
  const tab = ([value]) => {
    const node = element("button", { role: "tab", onclick: () => report(value) });
    const update = ([, text, selected, colour]) => {
      setText(node, text);
      node.ariaSelected = selected;
      node.style.setProperty("--swatch", colour ?? "");
    };
    return { node, update };
  };
  const update = ({ options, chosen, look, colours }) => {
    node.className = `ps-tabs ps-${look}`;
    const specs = options.map(([key, text], i) => [key, text, chosen.includes(key), colours[i]]);
    reconcile(node, specs, ([key]) => key, tab);
  };
  return { node, update };
}

// Presses "next" by itself, each time the last step has been on show long enough.
function player(report) {
  const node = element("button", { className: "ps-button ps-primary ps-player" }, "▶ Play");
  let spec;
  let timer = null;
  const stop = () => {
    clearTimeout(timer);
    timer = null;
    setText(node, "▶ Play");
  };
  const tick = () => {
    if (!node.isConnected) return stop();
    if (isBusy()) return (timer = setTimeout(tick, 50));
    const next = (spec.value + 1) % spec.seconds.length;
    report(next);
    if (next === spec.seconds.length - 1) return stop();
    setText(node, "❚❚ Pause");
    timer = setTimeout(tick, 1000 * spec.seconds[next]);
  };
  node.onclick = () => (timer ? stop() : tick());
  const pauseForOthers = ({ target }) => target !== node && node.parentElement?.contains(target) && stop();
  addEventListener("click", pauseForOthers);
  const update = (next) => {
    const starting = next.start && !spec?.start;
    spec = next;
    if (!starting) return;
    stop();
    timer = setTimeout(tick, 1000 * spec.seconds[spec.value]);
  };
  const dispose = () => {
    stop();
    removeEventListener("click", pauseForOthers);
  };
  return { node, update, dispose };
}

function text() {
  const label = element("b");
  const body = element("span");
  const node = element("p", {}, label, body);
  const update = (spec) => {
    node.className = `ps-text ps-${spec.look}`;
    setText(label, spec.label);
    setText(body, spec.value);
  };
  return { node, update };
}

function table() {
  const node = element("div", { className: "ps-table" });
  const line = (tag, cells) => {
    const content = (cell) => (typeof cell === "string" ? cell : element(cell[1] ? "b" : "span", {}, cell[0]));
    return element("tr", {}, ...cells.map((cell) => element(tag, {}, content(cell))));
  };
  const update = ({ header, rows }) =>
    node.replaceChildren(element("table", {}, line("th", header), ...rows.map((row) => line("td", row))));
  return { node, update };
}

function group(_, { label }) {
  const body = element("div", { className: label ? "ps-column" : "ps-row" });
  const node = label ? element("details", {}, element("summary", {}, label), body) : body;
  return { node, update: ({ items, panel }) => fill(body, items, panel) };
}

function loadedFor(node, module) {
  node.ariaBusy = true;
  return import(module).finally(() => (node.ariaBusy = false));
}

// One of the builders in explaining.js. Without content, its last drawing stays up but is inert.
function explaining(report, { name }) {
  const node = element("div", { className: `ps-explaining ps-${name}` });
  const drawing = loadedFor(node, "./explaining.js").then((loaded) => loaded.BUILDERS[name](node, report));
  const update = ({ content }, behind) => {
    node.inert = !content;
    if (content) drawing.then((draw) => draw(content, behind));
  };
  return { node, update };
}

// Only the Data page has it, so no other page waits for its code.
function columns(report) {
  const node = element("div", { className: "ps-columns" });
  const loading = loadedFor(node, "./columns.js");
  const update = ({ rows }, behind) => loading.then(({ drawColumns }) => drawColumns(node, rows, report, behind));
  return { node, update };
}

const BUILDERS = { card, presenter, columns, explaining, slider, select, toggle, entry, button, download, tabs, player, text, table, group };
