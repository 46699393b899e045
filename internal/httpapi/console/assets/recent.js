import { about } from "./api.js";
import { badge, empty, h, show } from "./dom.js";

/** @typedef {{head: import("./dom.js").Child[], label: string, lineage: Record<string, unknown>}} Entry */

/** @param {Record<string, number> | null} scores @returns {string} */
const measured = (scores) => Object.entries(scores ?? {}).map(([name, value]) => `${name.replaceAll("_", " ")} ${value.toFixed(2)}`).join(", ");

/** @param {string} stylized @param {string} neutral @returns {import("./dom.js").Child[]} */
const sides = (stylized, neutral) => [h("span.text", {}, stylized), neutral && h("span.text.plain", {}, neutral)];

/** @type {Record<string, {title: string, none: string, entry: (event: any) => Entry}>} */
const kinds = {
  pairs: {
    title: "Pairs",
    none: "A pair appears when a rewrite passes the gate.",
    entry: (p) => ({
      head: sides(p.stylized, p.neutral),
      label: p.origin,
      lineage: { source: p.source, teacher: p.teacher, scores: measured(p.scores), sentence: p.sentence_id, revision: p.revision, demonstrations: p.demonstrations?.join(" ") },
    }),
  },
  rejections: {
    title: "Rejections",
    none: "The filter and the gate have turned nothing away.",
    entry: (r) => ({
      head: sides(r.text, r.neutral),
      label: r.reason,
      lineage: { stage: r.stage, source: r.source, model: r.model, scores: measured(r.scores), sentence: r.id, revision: r.revision },
    }),
  },
  dead: {
    title: "Dead letters",
    none: "No record has failed.",
    entry: (l) => ({
      head: [h("span", {}, l.cause)],
      label: l.stage,
      lineage: { record: `${l.topic}, partition ${l.partition}, offset ${l.offset}`, attempts: l.attempts, sentence: l.sentence_id, remedy: "idiolect dlq replay" },
    }),
  },
};

/** @param {Entry} entry @returns {HTMLElement} */
function drawEntry({ head, label, lineage }) {
  return h("li", {}, h("details", {}, h("summary", {}, h("span.sides", {}, head), badge(label)),
    h("dl.lineage", {}, Object.entries(lineage).flatMap(([name, value]) => (value ? [h("dt", {}, name), h("dd", {}, String(value))] : [])))));
}

/** @param {string} style @returns {import("./main.js").View} */
export function recent(style) {
  const lists = Object.fromEntries(Object.keys(kinds).map((kind) => [kind, h("ul.rows.scrolling", { id: kind })]));
  const [pairs, ...others] = Object.entries(kinds).map(([kind, { title }]) => h("section.card", {}, h("h2", {}, title), lists[kind]));
  return {
    element: h("div.halves", {}, pairs, h("div.stack", {}, others)),
    async update() {
      const events = await about(style, "recent");
      for (const [kind, { none, entry }] of Object.entries(kinds)) {
        if (lists[kind].querySelector("[open]")) continue; // somebody is reading it
        show(lists[kind], events[kind], () => events[kind]?.map(entry).map(drawEntry) ?? empty("None", none));
      }
    },
  };
}
