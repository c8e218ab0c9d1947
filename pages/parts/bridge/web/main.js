// Entry point: unpack a message from Python and hand it to the part that draws it.
import { drawFigureRow } from "./figure_row.js";
import { answer, connect, drawShortRunsWith, send } from "./channel.js";
import { drawControls, showChosen } from "./controls.js";
import { element } from "./dom.js";
import { watchHeights } from "./streamlit.js";

const ARRAY_TYPES = {
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
};
// By part, the arrays of its last message. Python leaves those out of the next one.
const held = new Map();

function addStyle(name) {
  const stylesheet = element("link", { rel: "stylesheet", href: new URL(name, import.meta.url) });
  document.head.append(stylesheet);
  return new Promise((resolve) => (stylesheet.onload = resolve));
}

const styled = Promise.all(["parts.css", "lecture.css"].map(addStyle));

function unpack(bytes) {
  const { buffer } = bytes.slice(); // A copy starts at offset 0, as typed arrays need.
  const start = 8 + new DataView(buffer).getUint32(0, true);
  const text = new TextDecoder().decode(new Uint8Array(buffer, 8, start - 8));
  const { key, content } = JSON.parse(text);
  const before = held.get(key) ?? new Map();
  const arrays = new Map();
  let complete = true;
  const revive = (value) => {
    if (value === null || typeof value !== "object") return value;
    if (!("$array" in value)) {
      for (const name in value) value[name] = revive(value[name]);
      return value;
    }
    const { $array: name, type, offset, length } = value;
    const array =
      before.get(name) ??
      (offset === null ? null : new ARRAY_TYPES[type](buffer, start + offset, length));
    if (array) arrays.set(name, array);
    else complete = false;
    return array;
  };
  revive(content);
  held.set(key, arrays);
  return { key, content, complete };
}

const SMALL_FIGURE_DELAY_MS = 250;
const roots = new Map();
const newest = new Map();
const pausing = new Set();

// `place` is where Streamlit put the part. A short run redraws parts where they already are.
async function draw(bytes, place, setStateValue) {
  const { key, content, complete } = unpack(bytes);
  if (!complete) return send("resend", { key });
  place?.classList.toggle("ps-unseen", ["channel", "answer"].includes(content.part));
  // The page is up to date once all its parts have the same number.
  const stamp = () => place?.setAttribute("data-run", content.run);
  if (place?.classList.contains("ps-unseen")) stamp();
  if (content.part === "channel") return connect(content, setStateValue);
  if (content.part === "answer") {
    showChosen(content.chosen);
    return place && answer(content);
  }
  await styled;
  stamp();
  if (place) {
    const root = place.querySelector(":scope > .ps-part") ?? place.appendChild(element("div", { className: "ps-part" }));
    roots.set(key, new WeakRef(root));
    root.dataset.key = key;
    watchHeights();
  }
  const root = roots.get(key)?.deref();
  // The small figures cost plotly.js as much as the large ones, so they follow at their own pace.
  newest.set(key, content);
  if (!place && content.size === "low") {
    if (pausing.has(key)) return;
    pausing.add(key);
    await new Promise((resolve) => setTimeout(resolve, SMALL_FIGURE_DELAY_MS));
    pausing.delete(key);
  }
  if (root?.isConnected) return (content.part === "figures" ? drawFigureRow : drawControls)(root, key, newest.get(key));
}

drawShortRunsWith(draw);

// Text that is being typed keeps its own Undo.
addEventListener("keydown", (event) => {
  const typing = event.target.matches?.("textarea, input[data-edited], input:not(.ps-part *)");
  if (typing || event.altKey || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
  event.preventDefault();
  send("history", { name: event.shiftKey ? "redo" : "undo", value: true });
});

export const render = ({ data, parentElement, setStateValue }) => draw(data, parentElement, setStateValue);
