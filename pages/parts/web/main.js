// Entry point: unpack a message from Python and hand it to the part that draws it.
import { drawBoard, plotly } from "./board.js";
import { answer, connect, send } from "./channel.js";
import { drawControls, showChosen } from "./controls.js";
import { element } from "./dom.js";

const ARRAY_TYPES = {
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
};
// By part, the arrays of its last message. Python leaves those out of the next one.
const held = new Map();

const stylesheet = element("link", { rel: "stylesheet", href: new URL("parts.css", import.meta.url) });
const styled = new Promise((resolve) => (stylesheet.onload = resolve));
document.head.append(stylesheet);
plotly.catch(console.error);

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

export async function render({ data, parentElement, setStateValue }) {
  const { key, content, complete } = unpack(data);
  if (!complete) return send("resend", { key });
  parentElement.classList.toggle("ps-unseen", ["channel", "answer"].includes(content.part));
  if (content.part === "channel") return connect(content, setStateValue);
  if (content.part === "answer") {
    showChosen(content.chosen);
    return answer(content);
  }
  await styled;
  const root =
    parentElement.querySelector(":scope > .ps-part") ??
    parentElement.appendChild(element("div", { className: "ps-part" }));
  root.dataset.key = key;
  return (content.part === "board" ? drawBoard : drawControls)(root, key, content);
}
