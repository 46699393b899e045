import { about } from "./api.js";
import { drawCheckpoints, drawLoss, drawScores } from "./checkpoints.js";
import { count, empty, h, show } from "./dom.js";
import { drawStream } from "./stream.js";

const OUTCOMES = ["paired", "pending", "rejected", "dead"];

/** @param {string} style @returns {import("./main.js").View} */
export function overview(style) {
  const stream = h("div");
  const damage = h("div", { role: "alert" });
  const [ledger, next, spend, loss, scores] = Array.from({ length: 5 }, () => h("section.card"));
  const checkpoints = h("section.card", { id: "checkpoints" });
  const welcome = empty("Drop a book here to begin", "Its sentences flow through the stages above, and a model learns their voice. From a shell: ",
    h("code", {}, "idiolect ingest book.txt --style bard"));
  const element = h("div.stack", {},
    h("section", {}, h("h2", {}, "The stream"), stream, damage),
    style ? [h("div.thirds", {}, ledger, next, spend), h("div.halves", {}, loss, scores), checkpoints] : welcome);
  return {
    element,
    async update(status) {
      await drawStream(stream, status.paused);
      const s = status.styles[style];
      const damaged = [s?.damage, ...(status.damaged ?? [])].filter(Boolean);
      show(damage, damaged, () => damaged.map((cause) => h("p.banner", {}, h("strong", {}, "Damaged. "), cause)));
      if (!style) return;
      const { learning, checkpoints: all, promoted, earlier } = await about(style, "learning");
      const generators = (all ?? []).filter((/** @type {any} */ c) => c.kind === "generator");
      show(ledger, s, () => drawLedger(s));
      show(next, [s, learning], () => drawNext(s, learning));
      show(spend, s, () => drawSpend(s));
      show(loss, [learning.steps, generators], () => drawLoss(learning.steps ?? [], generators));
      show(scores, generators, () => drawScores(style, generators));
      show(checkpoints, [generators, promoted, earlier], () => drawCheckpoints(style, generators, promoted, earlier));
    },
  };
}

/** @param {number} n @param {string} unit @returns {HTMLElement} */
const figure = (n, unit) => h("p.figure", {}, count(n), h("small", {}, ` ${unit}`));

/** @param {any} s @returns {HTMLElement[]} */
function drawLedger(s) {
  let x = 0;
  const parts = OUTCOMES.map((outcome) => {
    const width = (100 * s[outcome]) / (s.sentences || 1);
    return h("rect", { x: `${(x += width) - width}%`, width: `${width}%`, height: "100%", "data-status": outcome });
  });
  return [
    h("h2", {}, "Ledger"), figure(s.sentences, "sentences"), h("svg.meter", { "aria-hidden": true }, parts),
    h("ul.legend", {}, OUTCOMES.map((outcome) => h("li", { "data-status": outcome }, `${count(s[outcome])} ${outcome}`))),
  ];
}

/** @param {any} s @param {any} learning @returns {HTMLElement[]} */
function drawNext(s, { fresh, threshold, steps }) {
  const last = steps?.at(-1);
  if (s.training) {
    return [
      h("h2", {}, "Training now"),
      last ? figure(last.step, `of ${count(last.steps)} steps`) : h("p.figure", {}, "Starting"),
      h("progress", last ? { value: last.step, max: last.steps } : {}),
      h("p.muted", {}, last?.message ?? s.training),
    ];
  }
  return [
    h("h2", {}, "Next training"),
    figure(fresh, threshold ? `of ${count(threshold)} new pairs` : "new pairs"),
    h("progress", { value: threshold ? fresh : 0, max: threshold || 1 }),
    h("p.muted", {}, `Pairs in all: ${count(s.pairs)}.`, !threshold && " It trains only when told to."),
  ];
}

/** @param {any} s @returns {import("./dom.js").Child[]} */
function drawSpend(s) {
  const used = Math.max(s.budget_tokens ? s.tokens / s.budget_tokens : 0, s.budget_cost ? s.cost / s.budget_cost : 0);
  const cost = s.cost ? `Cost ${s.cost.toFixed(s.cost < 1 ? 4 : 2)}` : "No cost recorded";
  return [
    h("h2", {}, "Spend"), figure(s.tokens, "tokens"), h("progress", { value: used, max: 1 }),
    h("p.muted", {}, `${cost}. `, s.budget_tokens || s.budget_cost ? `${Math.round(100 * used)}% of the budget.` : "No budget."),
    s.paused && h("p.banner", {}, s.paused),
  ];
}
