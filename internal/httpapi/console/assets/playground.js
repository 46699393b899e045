import { about } from "./api.js";
import { empty, h, show } from "./dom.js";

/** @param {string} style @returns {import("./main.js").View} */
export function playground(style) {
  const input = h("textarea.text", { rows: 4, required: "", "aria-label": "Plain text", placeholder: "Write something plain." });
  const sides = ["Checkpoint", "Compared with"].map((label) => ({ label, choice: h("select"), result: h("div.result", { "aria-live": "polite" }) }));
  const send = h("button.primary", {}, "Restyle");

  /** @param {Event} event */
  async function restyle(event) {
    event.preventDefault();
    if (send.disabled) return;
    send.disabled = true;
    for (const { choice, result } of sides) result.replaceChildren(choice.value ? h("p.muted", {}, "Writing…") : "");
    for (const { choice, result } of sides.filter((side) => side.choice.value)) {
      const answer = about(style, "try", { checkpoint: choice.value, text: input.value });
      result.replaceChildren(...await answer.then(drawResult, (error) => [h("p.banner", {}, error.message)]));
    }
    send.disabled = false;
  }

  const form = h("form.stack", { onsubmit: restyle },
    h("section.card", {}, h("h2", {}, "Plain text"), input,
      h("div.actions", {}, h("span.muted", {}, h("kbd", {}, "Ctrl"), " ", h("kbd", {}, "Enter")), send)),
    h("div.halves", {}, sides.map(({ label, choice, result }) => h("section.card", {}, h("label", {}, label, choice), result))));
  input.addEventListener("keydown", (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  const element = h("div");
  return {
    element,
    async update() {
      /** @type {any[]} */
      const all = (await about(style, "learning")).checkpoints ?? [];
      const generators = all.filter((c) => c.kind === "generator" && c.id && c.status !== "failed").reverse();
      show(element, generators.length > 0, () => (generators.length ? form : empty("There is no model to try yet", "The first checkpoint will appear here.")));
      sides.forEach(({ choice }, side) => {
        const chosen = choice.options.length ? choice.value : generators.find((c) => c.served === !side)?.id;
        show(choice, generators, () => (generators.length ? [
          side > 0 && h("option", { value: "" }, "Nothing"),
          ...generators.map((c) => h("option", { value: c.id, selected: c.id === chosen }, c.id, c.served && " (served)")),
        ] : []));
      });
    },
  };
}

/** @param {{text: string, diff: {text: string, removed: boolean, added: boolean}[] | null}} result @returns {HTMLElement[]} */
function drawResult({ text, diff }) {
  const words = (diff ?? []).flatMap((word) => {
    const bare = word.text.trimStart();
    return [word.text.slice(0, word.text.length - bare.length), word.removed ? h("del", {}, bare) : word.added ? h("ins", {}, bare) : bare];
  });
  return [h("p.text.output", {}, text), h("p.diff", {}, words)];
}
