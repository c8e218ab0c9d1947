// The presenter view, and the cards of the course.
import { element, setText } from "./dom.js";

const page = document.documentElement;
// The window at which a presenter's type would be of the usual size, and the least that it grows.
const [USUAL_WIDTH, USUAL_HEIGHT, LEAST_MAGNIFICATION] = [1050, 590, 1.2];
// Remote controls for slides send the page keys.
const MOVES = { ArrowRight: "forward", PageDown: "forward", ArrowLeft: "back", PageUp: "back" };
const STEP_BUTTONS = { forward: "next", back: "back" };

let presenting = false;
let tell = null;
let byMouse = false;

export const magnification = () =>
  presenting ? Math.max(LEAST_MAGNIFICATION, Math.min(innerWidth / USUAL_WIDTH, innerHeight / USUAL_HEIGHT)) : 1;

function magnify() {
  page.classList.toggle("ps-presenting", presenting);
  page.style.setProperty("--magnified", magnification());
}

addEventListener("resize", () => presenting && magnify());

addEventListener("keydown", (event) => {
  const held = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  const inField = event.target.matches?.("textarea, select, input:not([type=checkbox])");
  byMouse = false;
  if (!presenting || held || (inField && !event.key.startsWith("Page"))) return;
  if (event.key === "Escape") return tell(false);
  const move = MOVES[event.key];
  if (!move) return;
  event.preventDefault();
  const step = document.querySelector(`[data-key="stepper"] [data-name="${STEP_BUTTONS[move]}"]:enabled`);
  if (step) step.click();
  else tell(move);
});

// A slider or a menu that the mouse has used would otherwise keep the arrow keys.
addEventListener("pointerup", ({ target }) => presenting && target.matches?.(".ps-part input[type=range]") && target.blur());
addEventListener("pointerdown", () => (byMouse = true));
addEventListener("change", ({ target }) => presenting && byMouse && target.matches(".ps-part select") && target.blur());

export function presenter(report) {
  const node = element("button", { className: "ps-button", onclick: () => report(!presenting) });
  const update = ({ label, value }) => {
    setText(node, label);
    tell = report;
    if (presenting === value) return;
    presenting = value;
    magnify();
  };
  return { node, update };
}

export function card(report, { label, value, picture }) {
  const image = element("img", { src: new URL(picture, import.meta.url), alt: "" });
  const parts = [image, element("b", {}, label), element("span", {}, value)];
  return { node: element("button", { className: "ps-card", onclick: () => report(true) }, ...parts), update() {} };
}

// Grows the type, lines and margins of a plotly.js figure, in place.
export function enlarge(layout, traces) {
  const by = magnification();
  const grow = (owner, ...names) => {
    for (const name of names) if (typeof owner?.[name] === "number") owner[name] *= by;
  };
  grow(layout.margin, "l", "r", "t", "b");
  for (const axis of [layout.xaxis, layout.yaxis]) for (const font of [axis?.tickfont, axis?.title?.font]) grow(font, "size");
  for (const { marker, line, textfont } of traces) for (const part of [marker, line, textfont]) grow(part, "size", "width");
}
