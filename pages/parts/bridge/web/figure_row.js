// A row of figures.
import { element, reconcile } from "./dom.js";
import { Plot, layOutAll } from "./plot.js";

// plotly.js comes from our own server. Starting it takes long, so the first points are drawn first.
const src = new URL("plotly.min.js", import.meta.url);
document.head.append(element("link", { rel: "preload", as: "script", href: src }));
const startPlotly = () => document.head.append(element("script", { src, onload: layOutAll }));
addEventListener("painted", () => requestAnimationFrame(() => setTimeout(startPlotly)), { once: true });

export function drawFigureRow(root, key, { figures, size }) {
  root.className = `ps-part ps-figures ps-${size}`;
  const style = getComputedStyle(root);
  const variable = (name) => style.getPropertyValue(`--st-${name}`).trim();
  const theme = {
    ink: variable("text-color"),
    paper: variable("background-color"),
    accent: variable("primary-color"),
    font: variable("font"),
  };
  const specs = figures.map((figure) => ({ ...figure, theme }));
  reconcile(root, specs, (figure) => figure.key, (figure) => new Plot(key, figure.key));
  // Streamlit also calls this when a newer message overtakes this one, with the row still on show.
  return () => setTimeout(() => {
    if (!root.isConnected) for (const plot of root.children_.values()) plot.dispose();
  });
}
