// What lies over the dots and changes often: markers, rules, the hovered point, a brush stroke.
import { magnification } from "./lecture.js";
import { drawSegments } from "./raster.js";

export function drawOverlay(canvas, spec, onScreen, { hovered, stroke }) {
  // For a presenter, all is drawn on a smaller frame that is then stretched.
  const grown = magnification();
  const frame = Object.fromEntries(Object.entries(onScreen).map(([name, length]) => [name, length / grown]));
  const { theme } = spec;
  const width = Math.round(onScreen.width * devicePixelRatio);
  const height = Math.round(onScreen.height * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.setTransform(grown * devicePixelRatio, 0, 0, grown * devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.font = `600 12px ${theme.font}`;
  context.lineJoin = context.lineCap = "round";
  const place = (x, y) => [x * frame.ax + frame.bx, y * frame.ay + frame.by];

  for (const layer of spec.segments) if (layer.on_top) drawSegments(context, layer, frame, theme);
  for (const rule of spec.rules) drawRule(context, rule, frame, theme);
  for (const markers of spec.markers) {
    markers.x.forEach((x, i) => {
      const colour = markers.colours[i % markers.colours.length];
      const [px, py] = place(x, markers.y[i]);
      drawMarker(context, px, py, markers, theme[colour] ?? colour, theme);
      if (markers.texts[i]) write(context, markers.texts[i], px, py, markers.radius + 3, frame, theme.ink, theme);
    });
  }
  const dots = spec.dots.at(-1);
  if (dots && hovered >= 0 && hovered < dots.x.length) {
    const ring = { symbol: "ring", radius: 8 };
    drawMarker(context, ...place(dots.x[hovered], dots.y[hovered]), ring, theme.ink, theme);
  }
  if (stroke) {
    Object.assign(context, { strokeStyle: theme.accent, lineWidth: 14, globalAlpha: 0.3 });
    context.beginPath();
    for (const [x, y] of stroke) context.lineTo(...place(x, y));
    context.stroke();
    context.globalAlpha = 1;
  }
}

function drawMarker(context, x, y, { symbol, radius }, colour, theme) {
  context.beginPath();
  if (symbol === "diamond") {
    for (const [dx, dy] of [[1, 0], [0, 1], [-1, 0], [0, -1]]) {
      context.lineTo(x + 1.25 * radius * dx, y + 1.25 * radius * dy);
    }
    context.closePath();
  } else context.arc(x, y, radius, 0, 2 * Math.PI);
  if (symbol === "outline") {
    Object.assign(context, { strokeStyle: theme.ink, lineWidth: 1.1 });
    return context.stroke();
  }
  const hollow = symbol === "ring";
  Object.assign(context, { strokeStyle: theme.paper, lineWidth: radius > 4 ? 4 : 2, fillStyle: colour });
  context.stroke();
  if (!hollow) context.fill();
  Object.assign(context, { strokeStyle: hollow ? colour : theme.ink, lineWidth: hollow ? 2 : 1.3 });
  context.stroke();
}

function drawRule(context, { axis, at, label, name }, frame, theme) {
  const upright = axis === "x";
  const position = upright ? at * frame.ax + frame.bx : at * frame.ay + frame.by;
  Object.assign(context, { strokeStyle: theme.accent, fillStyle: theme.accent, lineWidth: 1.3 });
  context.setLineDash([4, 5]);
  context.beginPath();
  context.moveTo(...(upright ? [position, 0] : [0, position]));
  context.lineTo(...(upright ? [position, frame.height] : [frame.width, position]));
  context.stroke();
  context.setLineDash([]);
  if (name) {
    context.beginPath();
    context.roundRect(...(upright ? [position - 3, 0, 6, 18] : [frame.width - 18, position - 3, 18, 6]), 3);
    context.fill();
  }
  // A line that can be dragged is named at the left, away from the dense points that it picks.
  const [x, y] = upright ? [position, name ? 10 : frame.height - 10] : [name ? 0 : frame.width, position - 11];
  write(context, label, x, y, 7, frame, theme.accent, theme);
}

// Text beside a point, on whichever side has room.
function write(context, text, x, y, gap, frame, colour, theme) {
  const fits = x + gap + context.measureText(text).width < frame.width;
  Object.assign(context, { textAlign: fits ? "left" : "right", textBaseline: "middle", lineWidth: 3 });
  Object.assign(context, { strokeStyle: theme.paper, fillStyle: colour });
  context.strokeText(text, fits ? x + gap : x - gap, y);
  context.fillText(text, fits ? x + gap : x - gap, y);
}
