import { about } from "./api.js";
import { badge, empty, h, showEach, toast, when } from "./dom.js";

/** @typedef {{head: import("./dom.js").Child[], label: string, lineage: Record<string, unknown>, strike?: object}} Entry */

/** @typedef {{limits: Record<string, string>, sentences: Map<string, string>}} Known the gate's limits, and the demonstrations by id */

/** @param {Record<string, number> | null} scores @param {Known} known @returns {string} */
const measured = (scores, { limits }) => Object.entries(scores ?? {})
  .map(([name, value]) => `${name.replaceAll("_", " ")} ${value.toFixed(2)}${limits[name] ? ` (${limits[name]})` : ""}`).join("\n");

/** @param {string[] | null} ids @param {Known} known @returns {string} */
const shownWith = (ids, { sentences }) => (ids ?? [])
  .map((id) => sentences.get(id) ?? (id.startsWith("starter") ? "(a built-in one)" : "(one that has left the pool)")).join("\n");

/** @param {string} stylized @param {string} neutral @returns {import("./dom.js").Child[]} */
const sides = (stylized, neutral) => [h("span.text", {}, stylized), neutral && h("span.text.plain", {}, neutral)];

/** @type {Record<string, {title: string, none: string, entry: (event: any, known: Known) => Entry}>} */
const kinds = {
  pairs: {
    title: "Pairs",
    none: "A pair appears when a rewrite passes the gate.",
    entry: (p, known) => ({
      head: sides(p.stylized, p.neutral),
      label: p.origin,
      strike: { sentence: p.sentence_id, origin: p.origin },
      lineage: { source: p.source, teacher: p.teacher, scores: measured(p.scores, known), sentence: p.sentence_id, revision: p.revision, demonstrations: shownWith(p.demonstrations, known) },
    }),
  },
  rejections: {
    title: "Rejections",
    none: "The filter and the gate have turned nothing away.",
    entry: (r, known) => ({
      head: sides(r.text, r.neutral),
      label: r.reason,
      lineage: { stage: r.stage, source: r.source, model: r.model, scores: measured(r.scores, known), sentence: r.id, revision: r.revision },
    }),
  },
  dead: {
    title: "Dead letters",
    none: "No record has failed.",
    entry: (l) => ({
      head: [l.record && h("span.text", {}, l.record.text ?? (typeof l.record === "string" ? l.record : JSON.stringify(l.record))), h("span", {}, l.cause)],
      label: l.stage,
      lineage: { record: `${l.topic}, partition ${l.partition}, offset ${l.offset}`, attempts: l.attempts > 1 && l.attempts, remedy: "idiolect dlq replay" },
    }),
  },
};

/** @param {Entry} entry @param {number} at @param {(event: Event) => void} ontoggle @param {(pair: object) => void} strikeOut @returns {HTMLElement} */
function drawEntry({ head, label, lineage, strike }, at, ontoggle, strikeOut) {
  return h("li", {}, h("details", { ontoggle }, h("summary", {}, h("span.sides", {}, head, h("time.muted", {}, when(at))), badge(label)),
    h("dl.lineage", {}, Object.entries(lineage).flatMap(([name, value]) => (value ? [h("dt", {}, name), h("dd", {}, String(value))] : []))),
    strike && h("div.actions", {}, h("button", { onclick: () => strikeOut(strike) }, "Strike out"))));
}

/** @param {string} style @returns {import("./main.js").View} */
export function recent(style) {
  const lists = Object.fromEntries(Object.keys(kinds).map((kind) => [kind, h("ul.rows.scrolling", { id: kind })]));
  const [pairs, ...others] = Object.entries(kinds).map(([kind, { title }]) => h("section.card", {}, h("h2", {}, title), lists[kind]));
  /** The entries that somebody is reading, which stay when newer ones push them out. @type {Record<string, Map<string, any>>} */
  const open = Object.fromEntries(Object.keys(kinds).map((kind) => [kind, new Map()]));

  /** @param {string} key @param {object} pair */
  async function strikeOut(key, pair) {
    await about(style, "strike", pair).then(() => {
      open.pairs.delete(key);
      toast("Struck out. The next checkpoint will not have learnt it.");
    }, (error) => toast(`Not done: ${error.message}`, true));
    dispatchEvent(new Event("changed"));
  }

  return {
    element: h("div.halves", {}, pairs, h("div.stack", {}, others)),
    async update() {
      const [{ recent: events, limits }, pool] = await Promise.all([about(style, "recent"), about(style, "demonstrations")]);
      const known = { limits, sentences: new Map((pool.demonstrations ?? []).map((/** @type {any} */ d) => [d.sentence_id, d.stylized])) };
      for (const [kind, { none, entry }] of Object.entries(kinds)) {
        const all = new Map([...(events[kind] ?? []).map((/** @type {any} */ timed) => [JSON.stringify(timed), timed]), ...open[kind]]);
        const read = lists[kind].querySelector("[open]");
        const top = read?.getBoundingClientRect().top;
        showEach(lists[kind], [...all], ([key]) => key, ([key, timed]) => drawEntry(entry(timed.event, known), timed.at,
          (event) => (/** @type {HTMLDetailsElement} */ (event.target).open ? open[kind].set(key, timed) : open[kind].delete(key)),
          (pair) => strikeOut(key, pair)), empty("None", none));
        if (read?.isConnected) lists[kind].scrollTop += read.getBoundingClientRect().top - top;
      }
    },
  };
}
