import { about, call } from "./api.js";
import { badge, h } from "./dom.js";

/**
 * @typedef {{input: string, text: string, skipped: boolean, corrected: boolean, diff: {text: string, removed: boolean, added: boolean}[] | null}} Sentence
 * @typedef {{style: string, checkpoint: string, strength: number}} Manner
 */

const ALTERNATIVES = 5;

/** What is being typed, by style and sentence, so that it outlasts another press of Restyle. @type {Map<string, HTMLTextAreaElement>} */
const editors = new Map();
addEventListener("beforeunload", (event) => [...editors.values()].some((editor) => editor.value !== editor.defaultValue) && event.preventDefault());

/** @param {Sentence} s @returns {import("./dom.js").Child[]} */
const drawDiff = (s) => (s.diff ?? []).flatMap((word) => {
  const bare = word.text.trimStart();
  return [word.text.slice(0, word.text.length - bare.length), word.removed ? h("del", {}, bare) : word.added ? h("ins", {}, bare) : bare];
});

/**
 * Lists some sentences, and keeps them as they are served. Each choice of the writer's is a correction.
 * @param {Sentence[]} sentences @param {Manner} manner @param {(() => void) | null} changed is null for a list that is only to be read
 * @returns {HTMLElement}
 */
export function drawSentences(sentences, { style, ...manner }, changed) {
  const rows = sentences.filter((s) => /\p{L}/u.test(s.input)).map((s) => ({ s, input: s.input.trim(), element: h("li.sentence") }));

  /** An empty output withdraws the correction. @param {string} input @param {string} output */
  async function correct(input, output) {
    await call("v1/corrections", { style, input, output });
    editors.delete(`${style}/${input}`);
    /** @type {Sentence[]} */
    const now = (await about(style, "try", { ...manner, text: input })).passages[0];
    const text = now.map((s) => s.text).join("");
    for (const row of rows.filter((other) => other.input === input)) {
      Object.assign(row.s, now[0], { input: row.s.input, text: row.s.input.replace(input, () => text) });
      draw(row);
    }
    changed?.();
  }

  /** @param {typeof rows[0]} row @param {import("./dom.js").Child} more */
  function draw(row, more = null) {
    const { s, input, element } = row;
    const key = `${style}/${input}`;
    const editor = changed && rows.find((other) => other.input === input) === row && editors.get(key);
    /** @param {string} label @param {() => unknown} act */
    const button = (label, act) => h("button", {
      type: "button",
      async onclick() {
        element.inert = true;
        try {
          await act();
        } catch (error) {
          draw(row, h("p.banner", { role: "alert" }, `Not done: ${/** @type {Error} */ (error).message}`));
        }
        element.inert = false;
        element.querySelector("textarea, button")?.focus({ preventScroll: true });
      },
    }, label);
    /** @param {HTMLTextAreaElement | null} opened */
    function edit(opened) {
      if (opened) editors.set(key, opened);
      else editors.delete(key);
      for (const other of rows) if (other.input === input) draw(other);
    }
    async function offer() {
      /** @type {string[]} */
      const all = (await about(style, "try", { ...manner, text: input, alternatives: ALTERNATIVES })).alternatives;
      const others = all.filter((text) => text !== s.text.trim() && text !== input);
      draw(row, others.length ? h("p.choices", {}, others.map((text) => button(text, () => correct(input, text)))) : h("p.muted", {}, "It has no other true rewrite."));
    }
    const actions = editor
      ? [button("Save", () => correct(input, editor.value.trim() || input)), button("Cancel", () => edit(null))]
      : [
        s.corrected ? button("Withdraw", () => correct(input, "")) : s.diff && button("Keep", () => correct(input, s.text.trim())),
        s.diff && button("Put back", () => correct(input, input)),
        button("Edit", () => edit(h("textarea.text", { rows: 2, "aria-label": "Correction" }, s.text.trim()))),
        button("Alternatives", offer),
      ];
    element.replaceChildren(h("div", {}, editor || h("p.text", {}, s.text.trim()), s.diff && h("p.diff", {}, drawDiff(s)),
      h("div.actions", {}, badge(s.corrected ? "corrected" : s.diff ? "changed" : s.skipped ? "no_true_rewrite" : "unchanged"), changed ? actions : null), more));
  }

  rows.forEach((row) => draw(row));
  return h("ul.rows", {}, rows.map((row) => row.element));
}
