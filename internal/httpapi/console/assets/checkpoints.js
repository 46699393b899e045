import { about } from "./api.js";
import { chart } from "./chart.js";
import { badge, count, empty, h, toast } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

/** A group's checkpoint has each style's score beside the mean. @param {any} c @param {string} style @param {string} name @returns {number | undefined} */
const score = (c, style, name) => c.scores?.[`${name}/${style}`] ?? c.scores?.[name];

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

/** @param {number} at @returns {string} */
const when = (at) => new Date(at).toLocaleString(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });

/** @param {string} style @param {any[]} generators @returns {Child[]} */
export function drawScores(style, generators) {
  const scored = generators.filter((c) => score(c, style, "joint") !== undefined);
  const title = h("h2", {}, "Checkpoint scores ", h("small", {}, "joint, on held-out pairs"));
  if (!scored.length) return [title, empty("No score yet", "One pair in twenty is held out to score each checkpoint.")];
  const points = scored.map((c) => {
    const y = score(c, style, "joint") ?? 0;
    return { y, status: c.served ? "served" : c.status, label: `${c.id}: ${y.toFixed(3)}` };
  });
  return [title, chart("Joint score", points, [when(scored[0].at), when(scored[scored.length - 1].at)])];
}

/** @param {string} style @param {any[]} generators @returns {Child[]} */
export function drawCheckpoints(style, generators) {
  /** @param {string} label @param {string} route @param {string} checkpoint */
  const action = (label, route, checkpoint) => h("button", {
    "data-action": route,
    async onclick() {
      toast(await about(style, route, { checkpoint }).then((c) => `Serving ${c.id}.`, (error) => error.message));
      dispatchEvent(new Event("changed"));
    },
  }, label);
  if (!generators.length) {
    return [h("h2", {}, "Checkpoints"), empty("No checkpoint yet", "To train on what there is: ", h("code", {}, `idiolect train --style ${style}`))];
  }
  const measures = [["joint", "joint"], ["copy_rate", "copies"]];
  return [h("h2", {}, "Checkpoints"), h("ul.rows", {}, generators.toReversed().map((c) =>
    h("li.checkpoint", { "data-id": c.id },
      h("div", {}, h("code", {}, c.id || c.job), " ", badge(c.served ? "served" : c.status), h("p.muted", {}, when(c.at), c.reason && ` · ${c.reason}`)),
      h("dl.measures", {},
        h("div", {}, h("dt", {}, "pairs"), h("dd", {}, count(c.pairs))),
        measures.map(([name, label]) => h("div", {}, h("dt", {}, label), h("dd", {}, score(c, style, name)?.toFixed(3) ?? "–")))),
      h("div.actions", {}, c.served ? generators.length > 1 && action("Roll back", "rollback", "") : c.status !== "failed" && c.id && action("Promote", "promote", c.id)))))];
}
