// Users' text only ever enters the page as text nodes.
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Keep one child of `parent` for each spec, reusing children by `idOf`, so that focus and drags last.
export function reconcile(parent, specs, idOf, create) {
  const before = parent.children_ ?? new Map();
  const after = new Map(specs.map((spec) => [idOf(spec), before.get(idOf(spec)) ?? create(spec)]));
  for (const [id, child] of before) {
    if (after.has(id)) continue;
    child.dispose?.();
    child.node.remove();
  }
  parent.children_ = after;
  specs.forEach((spec, position) => {
    const child = after.get(idOf(spec));
    if (parent.children[position] !== child.node) {
      parent.insertBefore(child.node, parent.children[position] ?? null);
    }
    child.update(spec);
  });
}

export function formatNumber(value) {
  return Number.isInteger(value) || Math.abs(value) >= 1e4
    ? String(Math.round(value))
    : String(Number(value.toPrecision(4)));
}
