// Turns the pointer's moves on a plot into reports. What they mean is decided in Python.
import { sendNewest } from "./channel.js";

const CLICK_SLACK = 4;
const DOUBLE_CLICK_MS = 350;

export function watchGestures(plot) {
  const { area, graph, tooltip } = plot;
  let lastClick = -Infinity;

  const locate = (event) => {
    const { frame } = plot;
    const box = area.getBoundingClientRect();
    const [px, py] = [event.clientX - box.left - frame.left, event.clientY - box.top - frame.top];
    const inside = px >= 0 && px <= frame.width && py >= 0 && py <= frame.height;
    return { px, py, inside, x: (px - frame.bx) / frame.ax, y: (py - frame.by) / frame.ay };
  };
  const dotAt = (at) => (at.inside && plot.spec.dots.length ? plot.raster.nearest(at.px, at.py) : -1);
  const ruleAt = ({ px, py, inside }) =>
    plot.spec.rules.find(({ name, axis, at }) => {
      const { ax, bx, ay, by } = plot.frame;
      return inside && name && Math.abs(axis === "x" ? at * ax + bx - px : at * ay + by - py) < 6;
    });
  const follow = (onMove, onEnd) => {
    const listening = new AbortController();
    const end = (event) => {
      listening.abort();
      plot.pressed = false;
      onEnd(locate(event));
    };
    plot.pressed = true;
    addEventListener("pointermove", (event) => onMove(locate(event)), listening);
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, end, listening);
  };
  const moved = (from, to) => Math.hypot(to.px - from.px, to.py - from.py) > CLICK_SLACK;

  const click = (at) => {
    const row = dotAt(at);
    const double = performance.now() - lastClick < DOUBLE_CLICK_MS;
    lastClick = performance.now();
    if (double && row < 0) plot.resetZoom();
    else if (plot.spec.clickable) plot.report("click", { row, x: at.x, y: at.y });
  };
  const dragRule = ({ name, axis }, start) => {
    let dragged = false;
    const report = (at, dragging) => {
      dragged ||= moved(start, at);
      if (!dragged) return dragging || click(start);
      plot.spec.rules.find((rule) => rule.name === name).at = at[axis];
      plot.paintOverlay();
      sendNewest(plot.part, { figure: plot.key, gesture: "rule", name, at: at[axis], dragging });
    };
    follow((at) => report(at, true), (at) => report(at, false));
  };
  const paint = (start) => {
    plot.stroke = [[start.x, start.y]];
    follow(
      (at) => {
        plot.stroke.push([at.x, at.y]);
        plot.paintOverlay();
      },
      () => {
        plot.report("stroke", { path: plot.stroke });
        plot.stroke = null;
      },
    );
  };

  const press = (event) => {
    if (!plot.frame || event.button || event.target.closest(".modebar")) return;
    const start = locate(event);
    if (!start.inside) return;
    document.activeElement?.blur(); // What was being typed counts before this gesture.
    tooltip.hide();
    const rule = ruleAt(start);
    if (rule || plot.spec.tool === "paint") {
      event.preventDefault(); // No mouse events follow, so plotly.js starts no drag of its own.
      return rule ? dragRule(rule, start) : paint(start);
    }
    let dragged = false;
    follow((at) => (dragged ||= moved(start, at)), () => dragged || click(start));
  };
  area.addEventListener("pointerdown", press, true);

  area.onpointermove = (event) => {
    if (!plot.frame || plot.pressed) return;
    const at = locate(event);
    const row = dotAt(at);
    area.dataset.cursor = ruleAt(at)?.axis ?? (row >= 0 && plot.spec.clickable ? "dot" : "");
    plot.hover(row);
    tooltip.show(row, at);
  };
  area.onpointerleave = () => {
    tooltip.hide();
    plot.hover(-1);
  };
  // The wheel scrolls the page; with Ctrl, or as a pinch, it zooms.
  area.addEventListener("wheel", (event) => event.ctrlKey || event.metaKey || event.stopPropagation(), true);

  graph.on("plotly_selected", (selection) => {
    const { lassoPoints: lasso, range: box } = selection ?? {};
    if (!lasso && !box) return;
    const xs = lasso?.x ?? [box.x[0], box.x[1], box.x[1], box.x[0]];
    const ys = lasso?.y ?? [box.y[0], box.y[0], box.y[1], box.y[1]];
    plot.report("select", { path: xs.map((x, i) => [x, ys[i]]) });
    setTimeout(() => graph.layout && Plotly.relayout(graph, { selections: [] }));
  });
}
