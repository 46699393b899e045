import { call } from "./api.js";
import { demonstrations } from "./demonstrations.js";
import { empty, h, show } from "./dom.js";
import { overview } from "./overview.js";
import { playground } from "./playground.js";
import { recent } from "./recent.js";
import { acceptUploads } from "./upload.js";

/**
 * A view draws itself once, and is then given each new status.
 * @typedef {{element: HTMLElement, update: (status: any) => Promise<void>}} View
 */

/** @type {Record<string, (style: string) => View>} */
const views = { overview, playground, demonstrations, recent };
const POLL_MS = 2000;

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const nav = /** @type {HTMLElement} */ (document.querySelector("nav"));
const picker = /** @type {HTMLSelectElement} */ (document.querySelector("#style"));
const offline = /** @type {HTMLElement} */ (document.querySelector("#offline"));

/** @type {View} */
let view;
let place = "";

/** @returns {View} */
function styleless() {
  return { element: empty("There is no style yet", "Drop a file on this page to start one."), update: async () => {} };
}

/** @param {string[]} styles */
function route(styles) {
  const [asked, wanted] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(views, asked) ? asked : "overview";
  const style = styles.includes(wanted) ? wanted : (styles[0] ?? "");
  show(picker, styles, () => styles.map((s) => h("option", {}, s)));
  picker.hidden = !style;
  if (picker.value !== style) picker.value = style;
  if (place === `${name}/${style}`) return;
  place = `${name}/${style}`;
  nav.replaceChildren(...Object.keys(views).map((v) => h("a", { href: `#${v}/${style}`, "aria-current": v === name && "page" }, v)));
  view = style || name === "overview" ? views[name](style) : styleless();
  main.replaceChildren(view.element);
}

async function refresh() {
  try {
    const status = await call("v1/status");
    route(Object.keys(status.styles).sort());
    await view.update(status);
    offline.hidden = true;
  } catch (error) {
    offline.textContent = /** @type {Error} */ (error).message;
    offline.hidden = false;
  }
}

async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, POLL_MS);
}

picker.addEventListener("change", () => (location.hash = `${place.split("/")[0]}/${picker.value}`));
addEventListener("hashchange", refresh);
addEventListener("changed", refresh);
acceptUploads(() => picker.value);
poll();
