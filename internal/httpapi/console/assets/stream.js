import { call } from "./api.js";
import { count, h, show } from "./dom.js";

/** @typedef {{step: string, topic: string, done: number, lag: number, running: boolean}} Flow */

const WINDOW_MS = 15000;
const STUCK_SECONDS = 10;

/** @type {{at: number, flows: Flow[]}[]} */
let samples = [];

/**
 * Draws each stage, with its rate over the last few samples.
 * @param {HTMLElement} element
 * @param {Record<string, string>} paused the cause, by step
 */
export async function drawStream(element, paused) {
  /** @type {Flow[]} */
  const flows = await call("console/stream");
  const at = performance.now();
  samples = [...samples.filter((sample) => at - sample.at < WINDOW_MS), { at, flows }];
  const seconds = (at - samples[0].at) / 1000;
  const stages = flows.flatMap((flow, i) => {
    if (flow.step.includes(".")) return [];
    const steps = flows.filter((other) => other.step.split(".")[0] === flow.step);
    const rate = seconds > 1 ? (flow.done - samples[0].flows[i].done) / seconds : NaN;
    const stuck = flow.step === "invert" && seconds > STUCK_SECONDS && !rate && samples.every((sample) => sample.flows[i].lag);
    return {
      name: flow.step,
      topic: flow.topic,
      rate: Number.isNaN(rate) ? "–" : rate.toFixed(rate && rate < 10 ? 1 : 0),
      lag: steps.reduce((sum, step) => sum + step.lag, 0),
      state: steps.some((step) => paused[step.step]) ? "paused" : !flow.running ? "stopped" : stuck ? "waiting" : "running",
    };
  });
  show(element, [stages, paused], () => [
    h("ol.stages", {}, stages.map((stage) =>
      h("li", { "data-state": stage.state, title: `${stage.name} is ${stage.state}, and reads ${stage.topic}` },
        h("strong", {}, stage.name),
        h("span.figure", {}, stage.rate, h("small", {}, " /s")),
        h(stage.lag ? "span.lag" : "span.muted", {}, `lag ${count(stage.lag)}`),
        stage.state !== "running" && h("span.state", {}, stage.state)))),
    stages.some((stage) => stage.state === "waiting") && h("p.banner", {}, "Sentences are waiting for the teacher, which has answered nothing lately."),
    ...Object.entries(paused).map(([step, cause]) => h("p.banner", {}, h("strong", {}, `${step} is paused. `), cause)),
  ]);
}
