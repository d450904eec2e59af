// Builds and updates the page. Strings become text nodes, and nothing here parses markup.

/** @typedef {Node | string} Child */

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Gives an element these children. It keeps the nodes that it can, matched by `data-key` or else by
 * order, so that focus, selection and a click in progress outlast an update.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  const spare = [...parent.childNodes];
  const nodes = children.map((child) => {
    const fresh = typeof child === "string" ? new Text(child) : child;
    const index = spare.findIndex((old) => identity(old) === identity(fresh));
    return index < 0 ? fresh : update(spare.splice(index, 1)[0], fresh);
  });
  for (const node of spare) node.remove();
  nodes.forEach((node, index) => {
    const there = parent.childNodes[index] ?? null;
    if (there !== node) parent.insertBefore(node, there);
  });
}

/** @param {Node} node */
function identity(node) {
  return node instanceof HTMLElement ? `${node.tagName} ${node.dataset.key}` : "text";
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function update(old, fresh) {
  if (old.isEqualNode(fresh)) return old;
  if (old instanceof Element && fresh instanceof Element) {
    for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
    fill(old, [...fresh.childNodes]);
  } else {
    old.textContent = fresh.textContent;
  }
  return old;
}

/**
 * Calls `handle` with the `data-choice` of whatever is clicked inside an element.
 * @param {string} id
 * @param {(choice: string) => void} handle
 */
export function onChoice(id, handle) {
  byId(id).addEventListener("click", ({ target }) => {
    const choice = /** @type {Element} */ (target).closest("[data-choice]")?.getAttribute("data-choice");
    if (choice) handle(choice);
  });
}

/**
 * A list of labelled bars, each in proportion to the longest.
 * @param {{label: string, note?: string, value: number, text: string, phase?: string}[]} rows
 */
export function bars(rows) {
  const most = Math.max(...rows.map((row) => row.value)) || 1;
  const items = rows.map(({ label, note = "", value, text, phase }) =>
    el("li", phase ? { "data-phase": phase } : {},
      el("span", { class: "clipped", title: `${label} ${note}` }, el("bdi", {}, label), el("small", {}, note)),
      el("span", { class: "number" }, text),
      el("progress", { value: String(value / most), "aria-hidden": "true" })));
  return el("ol", { class: "bars" }, ...items);
}
