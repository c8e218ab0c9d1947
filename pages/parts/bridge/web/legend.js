// A figure's legend. Entries are reused, so that a drag changes only their text.
import { element, reconcile, setText } from "./dom.js";

const NUMBERS = new Intl.NumberFormat("en");

export function drawLegend(node, { legend, pickable, theme, dots }, pick) {
  node.classList.toggle("ps-groups", legend.some(({ size }) => size !== null));
  node.classList.toggle("ps-wordy", legend.some(({ name }) => name.length > 13));
  const { noun, names } = dots.at(-1) ?? {};
  const entries = legend.map((entry, place) => ({
    ...entry,
    id: entry.code === null ? `place ${place}` : entry.code,
    colour: theme[entry.colour] ?? entry.colour,
    numbered: Boolean(noun && names[entry.code]), // Markers and matrices go by the number.
    pickable: pickable && entry.code !== null,
  }));
  reconcile(node, entries, ({ id }) => id, ({ code }) => legendEntry(code, pick));
}

function legendEntry(code, pick) {
  const [swatch, label, count] = ["i", "span", "small"].map((tag) => element(tag));
  const onclick = (event) => pick(code, event.shiftKey || event.ctrlKey || event.metaKey);
  const node = element("button", { onclick, className: code === -1 ? "ps-rest" : "" }, swatch, label, count);
  let shown;
  const update = (entry) => {
    if (shown === (shown = JSON.stringify(entry))) return;
    swatch.style.background = entry.colour;
    setText(label, entry.name);
    if (entry.numbered) label.dataset.number = code;
    else delete label.dataset.number;
    setText(count, entry.size === null ? "" : NUMBERS.format(entry.size));
    node.disabled = !entry.pickable;
    node.ariaPressed = entry.picked;
    node.title = entry.pickable ? `${entry.name}\nClick to pick it out; with Shift, to add it` : entry.name;
  };
  return { node, update };
}
