import { about } from "./api.js";
import { badge, empty, h, showEach } from "./dom.js";

const KEYS = [["j", "next"], ["k", "previous"], ["a", "approve"], ["r", "reject"], ["e", "edit"]];

/**
 * A demonstration as the server last gave it, and what is being done to it. An editor closes only when it is saved or cancelled.
 * @typedef {{id: string, stylized: string, neutral: string, status: string, saving: number, problem: string, editor: any, seen: string}} Row
 */

/** @param {string} style @returns {import("./main.js").View} */
export function demonstrations(style) {
  const summary = h("p.muted");
  const list = h("ul.rows", { tabindex: 0, "aria-label": "Demonstrations" });
  const none = empty("None yet", "They are drafted once the style has sentences.");
  const element = h("section.card", {}, h("h2", {}, "Demonstrations"), summary,
    h("p.keys", {}, KEYS.map(([key, does]) => h("span", {}, h("kbd", {}, key), ` ${does}`))), list);
  /** @type {Row[]} */
  let rows = [];
  /** @type {Row | undefined} */
  let current;
  let queue = Promise.resolve();
  let changes = 0; // so that an answer from before a review is not shown after it

  /** @param {Row} from @param {number} by */
  function move(from, by) {
    list.focus({ preventScroll: true }); // first, or an editor that is drawn again would take the choice back
    current = rows[rows.indexOf(from) + by] ?? from;
    draw();
    list.children[rows.indexOf(current)]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Row} row @param {string} status */
  function review(row, status) {
    const typed = row.editor?.value;
    Object.assign(row, { saving: row.saving + 1, problem: "" });
    changes++;
    queue = queue.then(async () => {
      try {
        const seen = row.editor ? row.seen : row.neutral;
        Object.assign(row, await about(style, "review", { stylized: row.stylized, seen, seenStatus: row.status, neutral: typed ?? row.neutral, status }));
        row.seen = row.neutral;
        if (row.editor?.value === typed) row.editor = null;
      } catch (error) {
        row.problem = `Not saved: ${/** @type {Error} */ (error).message}`;
      }
      row.saving--;
      changes++;
      draw();
    });
    move(row, 1);
  }

  /** @param {Row} row */
  function edit(row) {
    if (!row.editor) Object.assign(row, { seen: row.neutral, editor: h("textarea.text", { rows: 2, "aria-label": "The plain side" }, row.neutral) });
    move(row, 0);
    row.editor.focus();
    row.editor.setSelectionRange(row.editor.value.length, row.editor.value.length);
  }

  /** @param {Row} row */
  function cancel(row) {
    Object.assign(row, { editor: null, problem: "" });
    move(row, 0);
  }

  addEventListener("keydown", (event) => {
    const target = /** @type {Element} */ (event.target);
    const editing = rows.find((row) => row.editor === target);
    const row = editing ?? current;
    if (!row || !element.isConnected || target.closest("dialog, select") || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey || event.isComposing) return;
    /** @type {Record<string, () => void>} */
    const keys = editing
      ? { Enter: () => review(row, "approved"), Escape: () => cancel(row) }
      : {
        j: () => move(row, 1), ArrowDown: () => move(row, 1), k: () => move(row, -1), ArrowUp: () => move(row, -1), e: () => edit(row),
        ...(!row.editor && { a: () => review(row, "approved"), r: () => review(row, "rejected") }),
      };
    if (!keys[event.key]) return;
    event.preventDefault();
    if (!event.repeat || !["a", "r", "Enter"].includes(event.key)) keys[event.key]();
  });
  addEventListener("beforeunload", (event) => rows.some((row) => row.saving || (row.editor && row.editor.value !== row.neutral)) && event.preventDefault());

  /** @param {Row} row @returns {HTMLElement} */
  function drawRow(row) {
    /** @param {string} label @param {() => void} onclick */
    const button = (label, onclick) => h("button", { onclick, tabindex: row.editor ? 0 : -1 }, label);
    const choose = () => {
      current = row;
      draw();
    };
    return h("li.demonstration", { onpointerdown: choose, onfocusin: choose },
      h("div", {}, h("p.text", {}, row.stylized), (!row.editor || row.problem) && h("p.text.plain", {}, row.neutral), row.editor,
        row.problem && h("p.banner", { role: "alert" }, row.problem)),
      h("div.actions", {}, badge(row.saving ? "saving" : row.problem ? "unsaved" : row.status), row.editor
        ? [button("Save", () => review(row, "approved")), button("Cancel", () => cancel(row))]
        : [button("Approve", () => review(row, "approved")), button("Reject", () => review(row, "rejected")), button("Edit", () => edit(row))]));
  }

  function draw() {
    const drafts = rows.filter((row) => row.status === "model-written").length;
    summary.textContent = `The teacher is shown the nearest of these with each sentence. ${drafts} of ${rows.length} await review.`;
    showEach(list, rows, (row) => [row.id, row.neutral, row.status, row.saving, row.problem, !row.editor], drawRow, none);
    rows.forEach((row, i) => (list.children[i].ariaCurrent = row === current ? "true" : null));
  }

  return {
    element,
    async update() {
      const before = changes;
      const all = (await about(style, "demonstrations")).demonstrations ?? [];
      if (changes !== before || rows.some((row) => row.saving)) return;
      const fresh = new Map(all.map((/** @type {any} */ d) => [d.sentence_id, d]));
      rows = rows.filter((row) => fresh.has(row.id) || row.editor); // which keep their places
      for (const [id, { stylized, neutral, status }] of fresh) {
        const row = rows.find((known) => known.id === id);
        if (!row) rows.push({ id, stylized, neutral, status, saving: 0, problem: "", editor: null, seen: neutral });
        else Object.assign(row, { neutral, status }, row.problem && { seen: neutral }); // with a problem, that is on show
      }
      if (!current || !rows.includes(current)) current = rows[0];
      draw();
    },
  };
}
