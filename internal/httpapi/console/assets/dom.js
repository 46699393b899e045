/** @typedef {Node | string | number | false | null | undefined} Child */

const SVG = new Set(["svg", "polyline", "polygon", "line", "circle", "rect", "title"]);

/**
 * Makes an element. Strings become text, never markup.
 * @param {string} spec a tag and its classes, as in "p.muted"
 * @param {Record<string, unknown>} attributes those that start with "on" are listeners; false leaves one out
 * @param {...(Child | Child[])} children
 * @returns {any}
 */
export function h(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== false) element.setAttribute(name, String(value));
  }
  element.append(...present(children));
  return element;
}

/** @param {(Child | Child[])[]} children @returns {(Node | string)[]} */
function present(children) {
  return children.flat().filter((child) => child || child === 0).map((child) => (child instanceof Node ? child : String(child)));
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Draws an element again only when its data has changed, so that focus and selection survive polling.
 * @param {Element} element
 * @param {unknown} data
 * @param {() => Child | Child[]} draw
 */
export function show(element, data, draw) {
  const key = JSON.stringify(data);
  if (shown.get(element) === key) return;
  shown.set(element, key);
  element.replaceChildren(...present([draw()]));
}

/** @param {string} title @param {...Child} hint @returns {HTMLElement} */
export const empty = (title, ...hint) => h("div.empty", {}, h("strong", {}, title), h("p", {}, ...hint));

/** @param {string} status @returns {HTMLElement} */
export const badge = (status) => h("span.badge", { "data-status": status }, status.replaceAll("_", " "));

/** @param {number} n @returns {string} */
export const count = (n) => n.toLocaleString("en");

let toastTimer = 0;

/** @param {string} message */
export function toast(message) {
  const element = /** @type {HTMLElement} */ (document.querySelector("#toast"));
  element.textContent = message;
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.hidden = true), 6000);
}
