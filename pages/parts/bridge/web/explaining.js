// The row card and the Clusters tab. Loaded when first needed, so the first picture does not wait for it.
import { reportTyping } from "./controls.js";
import { element, reconcile, setText } from "./dom.js";

const stylesheet = element("link", { rel: "stylesheet", href: new URL("explaining.css", import.meta.url) });
document.head.append(stylesheet);
await new Promise((resolve) => (stylesheet.onload = stylesheet.onerror = resolve));

const ROOMY_COLUMNS = 7;
const DESCRIBES = "not clustered on";

const box = (className, ...children) => element("div", { className }, ...children.filter(Boolean));
const faint = (text) => element("small", {}, text);
const percent = (share) => `${100 * share}%`;
const adds = (event) => event.shiftKey || event.ctrlKey || event.metaKey;

function styled(node, properties) {
  for (const [name, value] of Object.entries(properties)) node.style.setProperty(name, value);
  return node;
}

const swatch = (colour) => styled(element("i", { className: "ps-swatch" }), { background: colour });
const picture = (src, alt) => element("img", { src, alt, className: "ps-picture" });

// Rebuilds `node` only when `content` has changed.
function rebuilding(node, build) {
  let shown;
  return (content) => shown !== (shown = JSON.stringify(content)) && node.replaceChildren(...build(content).filter(Boolean));
}

// A row as its picture, its text or its name. A click opens its card.
function member({ row, title, text, image, colour }, report) {
  const kind = image ? "image" : text ? "text" : "name";
  const node = element("button", { className: `ps-member ps-as-${kind}`, title: text ? `${title}: ${text}` : title });
  node.onclick = () => report({ show: row });
  if (image) node.append(picture(image, title));
  else node.append(colour ? swatch(colour) : "", element("span", {}, text || title));
  return colour ? styled(node, { "--colour": colour }) : node;
}

function members(label, items, report) {
  return items.length > 0 && box("ps-members", faint(label), box("", ...items.map((item) => member(item, report))));
}

function portrait(node, report) {
  const pair = ([name, value]) => box("", element("dt", { title: name }, name), element("dd", { title: value }, value));
  const detail = ([what, said]) => element("p", {}, element("b", {}, `${what} `), said);
  return rebuilding(node, ({ item, details, nearest, nearest_label: label }) => [
    item.image && picture(item.image, item.title),
    box(
      "ps-facts",
      item.text && element("blockquote", {}, item.text),
      ...details.map(detail),
      element("dl", {}, ...item.values.map(pair)),
    ),
    members(label, nearest, report),
  ]);
}

// The middle half and the median of a number, or a category's share; the tick is everyone's.
function glanceCell({ text, spread, effect, places }, everyone) {
  const [low, middle, high] = places ?? [];
  const marks = !places ? [] : [
    styled(box("ps-span"), { left: percent(low), width: percent(high - low) }),
    styled(box("ps-everyone"), { left: percent(everyone) }),
    styled(box("ps-middle"), { left: percent(middle) }),
  ];
  const cell = element("td", { title: spread ? `The middle half: ${spread}` : "" }, box("", element("span", {}, text), box("ps-track", ...marks)));
  return styled(cell, { "--tint": effect > 0 ? "var(--above)" : "var(--below)", "--strength": Math.abs(effect) });
}

function glance(node, report) {
  const heading = ({ label, title, colour, share, picked }) => {
    const onclick = (event) => report({ pick: label, adding: adds(event) });
    const name = element("button", { title, onclick, ariaPressed: picked }, element("span", {}, title), faint(share));
    return styled(element("th", { scope: "col" }, name), { "--colour": colour });
  };
  const line = ({ title, describes, cells }) => {
    const name = element("th", { scope: "row", title }, element("span", {}, title), describes ? faint(DESCRIBES) : "");
    const everyone = cells.at(-1);
    return element("tr", {}, name, ...[everyone, ...cells.slice(0, -1)].map((cell) => glanceCell(cell, everyone.places[1])));
  };
  const key = () => box(
    "ps-key",
    element("span", {}, swatch("var(--above)"), "above everyone"),
    element("span", {}, swatch("var(--below)"), "below"),
    element("span", {}, "Numbers show the median and the middle half, and categories their share. The tick is everyone's."),
  );
  return rebuilding(node, ({ columns, rows }) => {
    if (!rows.length) return [];
    const head = element("tr", {}, element("th"), element("th", { scope: "col" }, "Everyone"), ...columns.map(heading));
    const letters = Math.max(...rows.map(({ title, describes }) => title.length + (describes ? DESCRIBES.length : 0)));
    const table = element("table", { className: columns.length > ROOMY_COLUMNS ? "ps-dense" : "" }, head, ...rows.map(line));
    return [box("ps-scroll", styled(table, { "--columns": columns.length + 1, "--letters": letters })), key()];
  });
}

const trait = ([title, above, own, everyone]) => [
  styled(element("i", { ariaLabel: above ? "above" : "below" }, above ? "▲" : "▼"), { color: `var(--${above ? "above" : "below"})` }),
  element("span", { title }, title),
  element("b", {}, own),
  faint(`all ${everyone}`),
];

function profileBody({ mean_image: mean, words, traits, rule, typical, borderline }, report) {
  const rows = [members("Typical", typical, report), members("Borderline", borderline, report)];
  return [
    words.length > 0 && box("ps-words", ...words.map((word) => element("span", {}, word))),
    mean && box("ps-gallery", box("ps-members", faint("Mean"), picture(mean, "The mean image")), box("", ...rows)),
    traits.length > 0 && box("ps-traits", ...traits.flatMap(trait)),
    rule && box("ps-rule", element("span", {}, rule.text), faint(rule.fit)),
    ...(mean ? [] : rows),
  ];
}

function profile({ label }, report) {
  const name = element("input", { type: "text", maxLength: 80 });
  const size = element("button", { className: "ps-size", title: "Pick it out; with Shift, add it" });
  const take = element("button", { className: "ps-take", title: "Take this name" });
  const body = box("ps-body");
  const node = element("section", { className: "ps-profile" }, element("header", {}, name, size), take, body);
  const fill = rebuilding(body, (content) => profileBody(content, report));
  let spec;
  reportTyping(name, (text) => report({ rename: label, name: text }));
  size.onclick = (event) => report({ pick: label, adding: adds(event) });
  take.onclick = () => report({ rename: label, name: spec.suggestion });
  const update = (next) => {
    spec = next;
    node.style.setProperty("--colour", spec.colour);
    node.classList.toggle("ps-apart", label < 0);
    size.ariaPressed = spec.picked;
    setText(size, `${spec.size} · ${spec.share}`);
    Object.assign(name, { placeholder: spec.unnamed, disabled: !spec.nameable, ariaLabel: `Name of ${spec.unnamed}` });
    if (!name.dataset.edited && !spec.behind) name.value = spec.name;
    name.title = spec.name;
    take.hidden = !spec.suggestion || Boolean(spec.name);
    setText(take, spec.suggestion);
    fill(spec.body);
  };
  return { node, update };
}

function profiles(node, report) {
  return ({ clusters }, behind) =>
    reconcile(node, clusters.map((each) => ({ ...each, behind })), ({ label }) => label, (each) => profile(each, report));
}

function unusual(node, report) {
  const line = ({ item, group, ratio, length, reasons, nearest }) =>
    element(
      "li",
      {},
      member(item, report),
      element("span", { className: "ps-group", title: group }, group),
      box("ps-ratio", styled(box(""), { width: percent(length) }), element("span", {}, ratio)),
      box("ps-reasons", reasons, members("Nearest", nearest, report)),
    );
  return rebuilding(node, ({ rows }) => [element("ol", {}, ...rows.map(line))]);
}

function strip(node, report) {
  return rebuilding(node, ({ label, items }) => [members(label, items, report)]);
}

export const BUILDERS = { portrait, glance, profiles, unusual, strip };
