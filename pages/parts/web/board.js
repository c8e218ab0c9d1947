// A row of figures. plotly.js is fetched from our own server as soon as the page opens.
import { element, reconcile } from "./dom.js";
import { Plot } from "./plot.js";

export const plotly = new Promise((onload, onerror) => {
  const src = new URL("plotly.min.js", import.meta.url);
  document.head.append(element("script", { src, onload, onerror }));
});

export async function drawBoard(root, key, { figures, size }) {
  root.className = `ps-part ps-board ps-${size}`;
  await plotly;
  if (!root.isConnected) return;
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
  // Streamlit also calls this when a newer message overtakes this one, with the board still on show.
  return () => setTimeout(() => root.isConnected || root.children_.forEach((plot) => plot.dispose()));
}
