import { h } from "./dom.js";

/** @typedef {{y: number, label?: string, status?: string}} Point */

/**
 * A line through evenly spaced points. Those with a label get a mark.
 * @param {string} name
 * @param {Point[]} points
 * @param {[string, string]} ends what the first and the last stand for
 * @returns {HTMLElement}
 */
export function chart(name, points, ends) {
  const top = Math.max(...points.map((p) => p.y)) * 1.1 || 1;
  /** @param {number} i */
  const x = (i) => (points.length > 1 ? 2 + (96 * i) / (points.length - 1) : 50);
  /** @param {Point} p */
  const y = (p) => 100 - (100 * p.y) / top;
  const line = points.map((p, i) => `${x(i)},${y(p)}`).join(" ");
  return h("figure.chart", { role: "img", "aria-label": `${name}, from ${points[0].y.toFixed(3)} to ${points[points.length - 1].y.toFixed(3)}` },
    h("div.scale", {}, [top, top / 2, 0].map((value) => h("span", {}, value.toFixed(2)))),
    h("svg", {},
      ["0", "50%", "100%"].map((at) => h("line", { x1: 0, x2: "100%", y1: at, y2: at })),
      h("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
        h("polygon", { points: `${x(0)},100 ${line} ${x(points.length - 1)},100` }),
        h("polyline", { points: line })),
      points.map((p, i) => p.label && h("circle", { cx: `${x(i)}%`, cy: `${y(p)}%`, r: 5, "data-status": p.status }, h("title", {}, p.label)))),
    h("figcaption", {}, ends.map((end) => h("span", {}, end))));
}
