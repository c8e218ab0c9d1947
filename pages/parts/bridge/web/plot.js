// One figure: plotly.js gives axes, zoom, lasso and curves; two canvases carry the points.
import { send } from "./channel.js";
import { element, setText } from "./dom.js";
import { watchGestures } from "./gestures.js";
import { drawLegend } from "./legend.js";
import { enlarge, magnification } from "./lecture.js";
import { drawOverlay } from "./overlay.js";
import { Raster } from "./raster.js";
import { Tooltip } from "./tooltip.js";

const plots = new Set();
const zooms = new Map(); // By what a figure shows, so a zoom outlives the figure being redrawn.
const tools = new Map();

export function layOutAll() {
  for (const plot of plots) if (plot.layOut()) plot.paint();
}

export class Plot {
  constructor(part, key) {
    Object.assign(this, { part, key, hovered: -1, stroke: null, raster: new Raster() });
    this.title = element("b");
    this.hint = element("span", { className: "ps-hint" });
    this.legend = element("div", { className: "ps-legend" });
    this.graph = element("div", { className: "ps-graph" });
    this.overlay = element("canvas", { className: "ps-overlay" });
    this.tooltip = new Tooltip(this);
    const layers = [this.raster.canvas, this.graph, this.overlay, this.tooltip.node];
    this.area = element("div", { className: "ps-area" }, ...layers);
    const caption = element("figcaption", {}, this.title, this.hint);
    this.node = element("figure", { className: "ps-figure" }, caption, this.area, this.legend);
    this.node.dataset.figure = key;
    this.node.plot = this;
    this.resizes = new ResizeObserver(() => this.spec && this.layOut() && this.paint());
    this.resizes.observe(this.area);
    plots.add(this);
  }

  dispose() {
    plots.delete(this);
    this.resizes.disconnect();
    window.Plotly?.purge(this.graph);
  }

  update(spec) {
    this.spec = spec;
    this.node.style.flexGrow = spec.weight;
    setText(this.title, spec.title);
    setText(this.hint, spec.hint);
    this.hint.title = spec.hint;
    drawLegend(this.legend, spec, (code, adding) => this.report("pick", { code, adding }));
    // Sizes are known only once every figure of the row is in place.
    queueMicrotask(() => {
      if (!plots.has(this)) return;
      this.layOut();
      this.paint();
    });
  }

  report(gesture, detail) {
    send(this.part, { figure: this.key, gesture, ...detail }, ["click", "select", "pick"].includes(gesture));
  }

  // Calls plotly.js only if something that it draws has changed. True if so.
  layOut() {
    const { theme, view, tool } = this.spec;
    const { clientWidth: width, clientHeight: height } = this.area;
    if (width < 10 || height < 10) return false;
    const layout = { ...structuredClone(this.spec.layout), width, height, uirevision: view };
    const traces = structuredClone(this.spec.traces);
    enlarge(layout, traces);
    const zoom = zooms.get(view);
    if (zoom && layout.xaxis) [layout.xaxis.range, layout.yaxis.range] = structuredClone(zoom);
    if (layout.xaxis) {
      delete layout.uirevision;
      layout.dragmode = tools.get(`${this.key}:${tool}`) ?? (tool === "paint" ? false : tool);
    }
    if (!window.Plotly) return this.sketch(layout);
    layout.font = { color: theme.ink, family: theme.font, size: 12 * magnification() };
    layout.modebar = { bgcolor: theme.paper, color: "#8a8f99", activecolor: theme.accent };
    if (this.drawn === (this.drawn = JSON.stringify([traces, layout]))) return false;
    const first = !this.graph.layout;
    for (const { textfont } of traces) if (textfont?.color === "ink") textfont.color = theme.ink;
    Plotly.react(this.graph, traces, layout, this.configuration());
    if (first) this.listen();
    this.measure(this.graph.layout);
    return true;
  }

  // Until plotly.js has started: the ranges that it is going to choose.
  sketch(layout) {
    this.measure(layout);
    if (layout.yaxis?.scaleanchor) {
      const { ax, ay, width, height } = this.frame;
      const scale = Math.min(ax, -ay);
      const around = ([low, high], pixels) => [-1, 1].map((side) => (low + high + (side * pixels) / scale) / 2);
      this.measure(layout, [around(this.ranges[0], width), around(this.ranges[1], height)]);
    }
    return true;
  }

  // The point from which a 3-D figure is seen.
  eye() {
    const { scene } = this.graph.layout;
    const { x, y, z } = scene?.camera?.eye ?? { x: 1, y: 1, z: 1 };
    return scene ? [x, y, z] : null;
  }

  configuration() {
    const { tool, formats, selectable, layout } = this.spec;
    if (this.configured === (this.configured = JSON.stringify([tool, formats, selectable]))) return this.config;
    const save = (format) => ({
      name: `Save as ${format.toUpperCase()}`,
      icon: { svg: labelIcon(format.toUpperCase()) },
      click: () => this.report("export", { format, ranges: zooms.get(this.spec.view) ?? null, eye: this.eye(), download: true }),
    });
    const reset = { name: "Show everything", icon: Plotly.Icons.home, click: () => this.resetZoom() };
    const moves = ["zoom2d", "pan2d", ...(selectable ? ["select2d", "lasso2d"] : []), reset];
    const zoomable = tool && tool !== "paint" && layout.xaxis;
    return (this.config = {
      displaylogo: false,
      showSendToCloud: false,
      showTips: false,
      doubleClick: false,
      scrollZoom: true,
      showAxisRangeEntryBoxes: false,
      modeBarButtons: [...(zoomable ? [moves] : []), formats.map(save)],
    });
  }

  listen() {
    const ranges = (change) =>
      ["xaxis", "yaxis"].map((axis, i) =>
        [0, 1].map((end) => change[`${axis}.range[${end}]`] ?? this.ranges[i][end]),
      );
    const zoomed = (change) => Object.keys(change).some((name) => name.includes("axis.range"));
    this.graph.on("plotly_relayouting", (change) => {
      if (!zoomed(change) || (this.graph.layout.dragmode === "zoom" && this.pressed)) return;
      this.measure(this.graph.layout, ranges(change));
      this.pending ??= requestAnimationFrame(() => {
        this.pending = null;
        this.paint();
      });
    });
    this.graph.on("plotly_relayout", (change) => {
      if (change.dragmode) tools.set(`${this.key}:${this.spec.tool}`, change.dragmode);
      if (!zoomed(change)) return;
      this.measure(this.graph.layout);
      zooms.set(this.spec.view, this.ranges);
      this.paint();
    });
    watchGestures(this);
  }

  resetZoom() {
    zooms.delete(this.spec.view);
    this.drawn = null;
    this.layOut();
    this.paint();
  }

  // The margins are fixed, so the axes' ranges say where every point lies.
  measure({ xaxis, yaxis, margin, width, height }, ranges) {
    if (!this.spec.layout.xaxis) return (this.frame = null);
    this.ranges = ranges ?? [[...xaxis.range], [...yaxis.range]];
    const [[left, right], [bottom, top]] = this.ranges;
    const frame = { left: margin.l, top: margin.t };
    frame.width = width - margin.l - margin.r;
    frame.height = height - margin.t - margin.b;
    frame.ax = frame.width / (right - left);
    frame.ay = frame.height / (bottom - top);
    this.frame = { ...frame, bx: -left * frame.ax, by: -top * frame.ay };
    for (const { style } of [this.raster.canvas, this.overlay]) {
      for (const side of ["left", "top", "width", "height"]) style[side] = `${frame[side]}px`;
    }
  }

  paint() {
    this.raster.canvas.hidden = this.overlay.hidden = !this.frame;
    if (this.frame) {
      this.raster.draw(this.spec, this.frame);
      this.paintOverlay();
    }
    this.node.dispatchEvent(new CustomEvent("painted", { bubbles: true }));
  }

  paintOverlay() {
    if (this.frame) drawOverlay(this.overlay, this.spec, this.frame, this);
  }

  // Figures whose dots are the same items light up together.
  hover(row) {
    if (row === this.hovered) return;
    const link = this.spec.dots.at(-1)?.items;
    for (const plot of plots) {
      if (plot !== this && !(link && plot.spec.dots.at(-1)?.items === link)) continue;
      plot.hovered = row;
      plot.paintOverlay();
    }
  }
}

function labelIcon(text) {
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 12" class="ps-format"><text x="12" y="10"
    text-anchor="middle">${text}</text></svg>`;
}
