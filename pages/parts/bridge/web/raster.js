// Draws any number of dots into pixels, and remembers which dot each pixel shows, for hovering.
import { magnification } from "./lecture.js";

const GREY = [150, 155, 165];
const parser = new OffscreenCanvas(1, 1).getContext("2d");

function rgb(colour) {
  parser.fillStyle = colour;
  const hex = parseInt(parser.fillStyle.slice(1), 16);
  return [hex >> 16, (hex >> 8) & 255, hex & 255];
}

export class Raster {
  // `frame` maps data to CSS pixels: x * ax + bx, y * ay + by.
  constructor() {
    this.canvas = document.createElement("canvas");
    this.context = this.canvas.getContext("2d", { willReadFrequently: true, alpha: false });
    this.owners = new Int32Array(0);
    this.pixels = new Int32Array(0);
  }

  draw({ segments, dots, theme }, frame) {
    const count = dots.reduce((sum, layer) => sum + layer.x.length, 0);
    this.scale = count > 200000 ? 1 : Math.min(devicePixelRatio, 2);
    const { canvas, context, scale } = this;
    const width = Math.max(1, Math.round(frame.width * scale));
    const height = Math.max(1, Math.round(frame.height * scale));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    if (this.owners.length !== width * height) this.owners = new Int32Array(width * height);
    context.setTransform(scale, 0, 0, scale, 0, 0);
    context.globalAlpha = 1;
    context.fillStyle = theme.paper;
    context.fillRect(0, 0, frame.width + 1, frame.height + 1);
    for (const layer of segments) if (!layer.on_top) drawSegments(context, layer, frame, theme);
    if (!dots.length) return;
    const largest = segments.some((layer) => !layer.on_top) ? 2.3 : 4.5; // Let lines show.
    const image = context.getImageData(0, 0, width, height);
    for (const layer of dots) this.stamp(image, layer, frame, theme, largest);
    context.putImageData(image, 0, 0);
  }

  stamp({ data, width, height }, layer, frame, theme, largest) {
    const { x, y, codes, opacity } = layer;
    const { owners, scale } = this;
    const [ax, bx, ay, by] = [frame.ax, frame.bx, frame.ay, frame.by].map((v) => v * scale);
    const count = x.length;
    if (this.pixels.length < count) this.pixels = new Int32Array(count);
    const pixels = this.pixels;

    // One dot a pixel is enough, so the cost of stamping is bounded by the size of the picture.
    owners.fill(-1);
    let visible = 0;
    for (let i = 0; i < count; i++) {
      const px = x[i] * ax + bx;
      const py = y[i] * ay + by;
      let pixel = -1;
      if (px >= 0 && px < width && py >= 0 && py < height) {
        pixel = (py | 0) * width + (px | 0);
        if (!opacity || owners[pixel] < 0 || opacity[i] >= opacity[owners[pixel]]) owners[pixel] = i;
        visible++;
      }
      pixels[i] = pixel;
    }

    const roomy = 0.27 * Math.sqrt((frame.width * frame.height) / Math.max(visible, 1));
    const grown = magnification();
    const radius = scale * Math.max(grown * layer.least_radius, Math.min(grown * largest, Math.sqrt(grown) * roomy));
    const reach = radius + 0.5;
    const colours = Uint8Array.from([GREY, ...layer.palette.map((c) => rgb(theme[c] ?? c))].flat());
    const slots = layer.palette.length;
    // With faded dots there are two rounds, so that they cannot bury the others.
    for (let turn = 0; turn < (opacity ? 2 * count : count); turn++) {
      const i = turn < count ? turn : turn - count;
      if (pixels[i] < 0 || (opacity && (opacity[i] < 1 ? turn >= count : turn < count)) || owners[pixels[i]] !== i) continue;
      const code = codes ? codes[i] : 0;
      const slot = code < 0 ? 0 : 3 * (1 + (code % slots));
      const [red, green, blue] = [colours[slot], colours[slot + 1], colours[slot + 2]];
      const strength = opacity ? 0.9 * opacity[i] : 0.9;
      const cx = x[i] * ax + bx - 0.5;
      const cy = y[i] * ay + by - 0.5;
      const left = Math.max(0, Math.ceil(cx - reach));
      const right = Math.min(width - 1, Math.floor(cx + reach));
      const bottom = Math.min(height - 1, Math.floor(cy + reach));
      for (let row = Math.max(0, Math.ceil(cy - reach)); row <= bottom; row++) {
        const rise = (row - cy) * (row - cy);
        for (let column = left, at = 4 * (row * width + left); column <= right; column++, at += 4) {
          const cover = reach - Math.sqrt(rise + (column - cx) * (column - cx));
          if (cover <= 0) continue;
          const alpha = cover < 1 ? cover * strength : strength;
          data[at] += (red - data[at]) * alpha;
          data[at + 1] += (green - data[at + 1]) * alpha;
          data[at + 2] += (blue - data[at + 2]) * alpha;
        }
      }
    }
  }

  // The dot of the top layer nearest to a position in CSS pixels, or -1.
  nearest(px, py) {
    const { width, height } = this.canvas;
    const [cx, cy, reach] = [px, py, 12].map((v) => Math.round(v * this.scale));
    let [best, least] = [-1, reach * reach];
    for (let row = Math.max(0, cy - reach); row < Math.min(height, cy + reach); row++) {
      for (let column = Math.max(0, cx - reach); column < Math.min(width, cx + reach); column++) {
        const owner = this.owners[row * width + column];
        const distance = (row - cy) ** 2 + (column - cx) ** 2;
        if (owner >= 0 && distance < least) [best, least] = [owner, distance];
      }
    }
    return best;
  }
}

export function drawSegments(context, layer, { ax, bx, ay, by }, theme) {
  const { x0, y0, x1, y1, strength, arrows } = layer;
  context.strokeStyle = theme[layer.colour] ?? layer.colour;
  context.lineWidth = layer.width;
  for (let i = 0; i < x0.length; i++) {
    const [fromX, fromY, toX, toY] = [x0[i] * ax + bx, y0[i] * ay + by, x1[i] * ax + bx, y1[i] * ay + by];
    context.globalAlpha = layer.opacity * (strength ? strength[i] : 1);
    context.beginPath();
    context.moveTo(fromX, fromY);
    context.lineTo(toX, toY);
    const length = Math.hypot(toX - fromX, toY - fromY);
    if (arrows && length > 9) {
      const [dx, dy] = [(toX - fromX) / length, (toY - fromY) / length];
      context.moveTo(toX - 8 * dx - 3 * dy, toY - 8 * dy + 3 * dx);
      context.lineTo(toX - 3 * dx, toY - 3 * dy);
      context.lineTo(toX - 8 * dx + 3 * dy, toY - 8 * dy - 3 * dx);
    }
    context.stroke();
  }
  context.globalAlpha = 1;
}
