// What the pointer is on. The colour's name shows at once; the item is asked for when the pointer rests.
import { ask } from "./channel.js";
import { element, formatNumber } from "./dom.js";

const REST_MS = 40;
const GAP = 14;

export class Tooltip {
  constructor(plot) {
    Object.assign(this, { plot, row: -1, node: element("div", { className: "ps-tooltip", hidden: true }) });
  }

  hide() {
    clearTimeout(this.timer);
    this.row = -1;
    this.node.hidden = true;
  }

  // `at` is the pointer's place in the plotting frame.
  show(row, at) {
    if (row < 0) return this.hide();
    this.at = at;
    if (row !== this.row) {
      this.row = row;
      this.fill(null);
      clearTimeout(this.timer);
      if (this.plot.spec.dots.at(-1).items) this.timer = setTimeout(() => this.complete(row), REST_MS);
    }
    this.node.hidden = false;
    this.place();
  }

  async complete(row) {
    const item = await ask(`item/${row}`);
    if (!item || row !== this.row) return;
    this.fill(item);
    this.place();
  }

  fill(item) {
    const { row } = this;
    const { dots, axis_names: axes, layout, theme } = this.plot.spec;
    const { x, y, codes, names, noun, rest, palette, items } = dots.at(-1);
    // Only the server knows an item's name, or its number in the file.
    const parts = items ? [element("b", {}, item?.title ?? "…")] : [];
    const code = codes?.[row];
    const group = codes && (code < 0 ? rest : names[code] || (noun && `${noun} ${code}`));
    if (group) {
      const swatch = element("i");
      const colour = palette[code % palette.length];
      if (code >= 0) swatch.style.background = theme[colour] ?? colour;
      parts.push(element("span", {}, swatch, group));
    }
    if (item?.image) parts.push(element("img", { src: item.image, alt: "", onload: () => this.place() }));
    if (item?.text) parts.push(element("p", {}, item.text));
    // The places on a map mean nothing by themselves.
    const isMap = items && layout.yaxis?.scaleanchor;
    const places = isMap ? [] : [x, y].map((values, i) => [axes[i], formatNumber(values[row])]);
    const values = [...new Map([...places, ...(item?.values ?? [])])];
    const cells = values.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
    this.node.replaceChildren(...parts, element("dl", {}, ...cells));
  }

  place() {
    const { at, node } = this;
    const { frame, area } = this.plot;
    if (!frame) return;
    const flip = at.px > frame.width / 2;
    const top = Math.min(frame.top + at.py - GAP, area.clientHeight - node.offsetHeight);
    node.style.left = `${frame.left + at.px + (flip ? -GAP : GAP)}px`;
    node.style.top = `${Math.max(0, top)}px`;
    node.style.translate = flip ? "-100% 0" : "";
  }
}
