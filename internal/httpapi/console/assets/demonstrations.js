import { about } from "./api.js";
import { badge, empty, h, show, toast } from "./dom.js";

const KEYS = [["j", "next"], ["k", "previous"], ["a", "approve"], ["r", "reject"], ["e", "edit"]];

/** @param {string} style @returns {import("./main.js").View} */
export function demonstrations(style) {
  const summary = h("p.muted");
  const list = h("ul.rows", { tabindex: 0, "aria-label": "Demonstrations", onkeydown });
  const element = h("section.card", {}, h("h2", {}, "Demonstrations"), summary,
    h("p.keys", {}, KEYS.map(([key, does]) => h("span", {}, h("kbd", {}, key), ` ${does}`))), list);
  /** @type {any[]} */
  let pool = [];
  let at = 0;
  let editing = false;
  let saving = Promise.resolve();
  let changes = 0; // so that an answer from before a review is not shown after it

  /** @param {number} to */
  function move(to) {
    at = Math.max(0, Math.min(pool.length - 1, to));
    editing = false;
    draw();
    list.focus({ preventScroll: true });
    list.children[at]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} i @param {string} status @param {string} neutral */
  function review(i, status, neutral = pool[i].neutral) {
    const { stylized } = pool[i];
    pool[i] = { ...pool[i], status, neutral };
    changes++;
    saving = saving.then(() => about(style, "review", { stylized, neutral, status })).catch((error) => toast(`Not saved: ${error.message}`));
    move(i + 1);
  }

  /** @param {number} i */
  function edit(i) {
    [at, editing] = [i, true];
    draw();
    const field = list.querySelector("textarea");
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !pool.length) return;
    /** @type {Record<string, () => void>} */
    const keys = editing
      ? { Enter: () => review(at, "approved", list.querySelector("textarea").value), Escape: () => move(at) }
      : {
        j: () => move(at + 1), ArrowDown: () => move(at + 1), k: () => move(at - 1), ArrowUp: () => move(at - 1),
        a: () => review(at, "approved"), r: () => review(at, "rejected"), e: () => edit(at),
      };
    if (!keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  }

  /** @param {any} d @param {number} i @returns {HTMLElement} */
  function drawRow(d, i) {
    const field = editing && i === at && h("textarea.text", { rows: 2, "aria-label": "The plain side" }, d.neutral);
    /** @param {string} label @param {() => void} onclick */
    const button = (label, onclick) => h("button", { onclick, tabindex: -1 }, label);
    return h("li.demonstration", { "aria-current": i === at },
      h("div", {}, h("p.text", {}, d.stylized), field || h("p.text.plain", {}, d.neutral)),
      h("div.actions", {}, badge(d.status), field
        ? [button("Cancel", () => move(i)), button("Save", () => review(i, "approved", field.value))]
        : [button("Approve", () => review(i, "approved")), button("Reject", () => review(i, "rejected")), button("Edit", () => edit(i))]));
  }

  function draw() {
    const drafts = pool.filter((d) => d.status === "model-written").length;
    summary.textContent = `The teacher is shown the nearest of these with each sentence. ${drafts} of ${pool.length} await review.`;
    show(list, [pool, at, editing], () => (pool.length ? pool.map(drawRow) : empty("None yet", "They are drafted once the style has sentences.")));
  }

  return {
    element,
    async update() {
      const before = changes;
      await saving;
      const { demonstrations: all } = await about(style, "demonstrations");
      if (editing || changes !== before) return;
      const first = !pool.length;
      const places = new Map(pool.map((d, i) => [d.sentence_id, i])); // a review must not move a row
      /** @param {any} d */
      const place = (d) => places.get(d.sentence_id) ?? places.size;
      pool = (all ?? []).toSorted((/** @type {any} */ a, /** @type {any} */ b) => place(a) - place(b));
      at = Math.max(0, Math.min(at, pool.length - 1));
      draw();
      if (first && pool.length) list.focus({ preventScroll: true });
    },
  };
}
