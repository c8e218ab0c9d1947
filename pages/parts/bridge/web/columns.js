// The Data page's table of columns. Each gesture names its column.
import { reportTyping } from "./controls.js";
import { element, reconcile, setText } from "./dom.js";

const HEADINGS = [
  ["Column", "Under each name: why it has its type, and its role"],
  ["Type", "What its cells are"],
  ["Role", "Methods cluster on features. A column that describes only colours and explains"],
  ["Values", "Click a histogram to colour the picture by that column"],
  ["Missing", "The share of cells that are missing"],
  ["Marked by", "Values that mean missing, such as -999, with spaces between several"],
];

const stylesheet = element("link", { rel: "stylesheet", href: new URL("columns.css", import.meta.url) });
await new Promise((resolve) => {
  stylesheet.onload = stylesheet.onerror = resolve;
  document.head.append(stylesheet);
});

export function drawColumns(root, rows, report, behind) {
  if (!root.firstChild) {
    const headings = HEADINGS.map(([text, title]) => element("th", { title, scope: "col" }, text));
    root.append(element("table", {}, element("thead", {}, element("tr", {}, ...headings)), element("tbody")));
  }
  const body = root.querySelector("tbody");
  const first = body.firstChild;
  const specs = rows.map((spec) => ({ ...spec, behind }));
  reconcile(
    body,
    specs,
    ({ name }) => name,
    ({ name }) => row(name, report),
  );
  if (body.firstChild !== first) root.scrollTop = 0;
}

function row(column, reportGesture) {
  const report = (choice) => (value) => reportGesture({ choice, column, value });
  const why = element("small");
  const type = menu(`Type of ${column}`, report("type"));
  const role = menu(`Role of ${column}`, report("role"));
  const values = histogram(column, report("colour"));
  const missing = element("td", { className: "ps-share" });
  const marks = element("input", { type: "text", maxLength: 200, placeholder: "add…", ariaLabel: `Values that mean missing in ${column}` });
  reportTyping(marks, report("missing"));
  const title = element("th", { scope: "row" }, element("b", { title: column }, column), why);
  const cell = (child) => element("td", {}, child);
  const node = element("tr", {}, title, cell(type.node), cell(role.node), cell(values.node), missing, cell(marks));
  let isShown = false;
  const update = (spec) => {
    setText(why, spec.why);
    setText(missing, spec.missing);
    missing.classList.toggle("ps-none", spec.missing === "0%");
    values.update(spec);
    // A later choice is on its way, and the controls already show it.
    if (spec.behind && isShown) return;
    isShown = true;
    node.dataset.role = spec.role.value;
    type.update(spec.type);
    role.update(spec.role);
    marks.hidden = spec.marks === null;
    if (!marks.dataset.edited) marks.value = spec.marks ?? "";
  };
  return { node, update };
}

function menu(ariaLabel, report) {
  const node = element("select", { ariaLabel, onchange: () => report(node.value) });
  const option = (value) => ({ node: element("option", { value }, value), update: () => {} });
  const update = ({ value, options, chosen }) => {
    reconcile(node, options, (word) => word, option);
    node.value = value;
    node.disabled = options.length < 2;
    node.classList.toggle("ps-chosen", chosen);
  };
  return { node, update };
}

function histogram(column, report) {
  const bars = element("span", { className: "ps-bars" });
  const caption = element("small");
  const ariaLabel = `Colour by ${column}`;
  const node = element("button", { ariaLabel, onclick: () => report(true) }, bars, caption);
  const update = ({ counts, labels, values, colours }) => {
    const most = Math.max(...counts);
    const bar = (count) => {
      const node = element("i");
      node.style.height = count ? `max(1px, ${(100 * count) / most}%)` : "0";
      return node;
    };
    bars.replaceChildren(...counts.map(bar));
    setText(caption, values);
    node.title = [values, ...labels].join("\n");
    node.disabled = colours === null;
    node.ariaPressed = colours;
  };
  return { node, update };
}
