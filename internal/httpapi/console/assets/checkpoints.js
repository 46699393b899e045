import { about } from "./api.js";
import { chart } from "./chart.js";
import { badge, count, empty, h, toast, when } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

/** A group's checkpoint has each style's score beside the mean. @param {any} c @param {string} style @param {string} name @returns {number | undefined} */
const score = (c, style, name) => c.scores?.[`${name}/${style}`] ?? c.scores?.[name];

/** The one score that is shown. Early checkpoints have only the other. @param {any[]} generators @param {string} style @returns {string} */
const headline = (generators, style) => (generators.some((c) => score(c, style, "success") !== undefined) ? "success" : "joint");

/** @param {any[]} steps of the running job @param {any[]} generators @returns {Child[]} */
export function drawLoss(steps, generators) {
  const live = steps.length > 1;
  const last = generators.findLast((c) => c.losses?.length);
  /** @type {number[]} */
  const losses = live ? steps.map((s) => s.loss) : last?.losses;
  if (!losses) return [h("h2", {}, "Training loss"), empty("Nothing has been trained", "The curve appears with the first job.")];
  const [first, end] = live ? [steps[0].step, steps[steps.length - 1].step] : [Number(last.settings.resumed_at_step) + 1, last.settings.steps];
  return [
    h("h2", {}, "Training loss ", h("small", {}, live ? steps[0].message : last.job)),
    chart("Training loss", losses.map((y) => ({ y })), [`step ${first}`, `step ${end}`]),
  ];
}

/** @param {string} style @param {any[]} generators @returns {Child[]} */
export function drawScores(style, generators) {
  const name = headline(generators, style);
  const scored = generators.filter((c) => score(c, style, name) !== undefined);
  const title = h("h2", {}, "Checkpoint scores ", h("small", {}, `${name}, on held-out sentences`));
  if (!scored.length) return [title, empty("No score yet", "One pair in twenty is held out to score each checkpoint.")];
  const points = scored.map((c) => {
    const y = score(c, style, name) ?? 0;
    return { y, status: c.served ? "served" : c.status, label: `${c.id}: ${y.toFixed(3)}` };
  });
  return [title, chart("Checkpoint scores", points, [when(scored[0].at), when(scored[scored.length - 1].at)])];
}

/**
 * @param {string} style @param {any[]} generators
 * @param {string} promoted the id that an action expects to replace @param {string} earlier the one that rolling back leads to
 * @returns {Child[]}
 */
export function drawCheckpoints(style, generators, promoted, earlier) {
  /** @param {string} label @param {string} route @param {string} checkpoint */
  const action = (label, route, checkpoint) => h("button", {
    "data-action": route,
    async onclick() {
      await about(style, route, { checkpoint, seen: promoted }).then((c) => toast(`Serving ${c.id}.`), (error) => toast(`Not done: ${error.message}`, true));
      dispatchEvent(new Event("changed"));
    },
  }, label);
  if (!generators.length) {
    return [h("h2", {}, "Checkpoints"), empty("No checkpoint yet", "To train on what there is: ", h("code", {}, `idiolect train --style ${style}`))];
  }
  const measures = [[headline(generators, style), "score"], ["copy_rate", "copies"]];
  return [h("h2", {}, "Checkpoints"), h("ul.rows", {}, generators.toReversed().map((c) =>
    h("li.checkpoint", { "data-id": c.id },
      h("div", {}, h("code", {}, c.id || c.job), " ", badge(c.served ? "served" : c.status === "promoted" ? "served_before" : c.status), h("p.muted", {}, when(c.at), c.status !== "promoted" && c.reason && ` · ${c.reason}`)),
      h("dl.measures", {},
        h("div", {}, h("dt", {}, "pairs"), h("dd", {}, count(c.pairs))),
        measures.map(([name, label]) => h("div", {}, h("dt", {}, label), h("dd", {}, score(c, style, name)?.toFixed(3) ?? "–")))),
      h("div.actions", {}, c.id && c.id === promoted ? earlier && action(`Roll back to ${earlier}`, "rollback", earlier) : c.status !== "failed" && c.id && action("Promote", "promote", c.id)))))];
}
