import { about, bytesOf, inFields } from "./api.js";
import { empty, h, show, toast } from "./dom.js";
import { drawSentences } from "./sentences.js";

/** Each format's name, and its endings. */
const FORMATS = {
  text: ["Plain text", "txt"], markdown: ["Markdown", "md", "markdown", "mdx"], html: ["HTML", "html", "htm"], csv: ["CSV", "csv"], tsv: ["TSV", "tsv"],
  json: ["JSON", "json"], jsonl: ["JSON Lines", "jsonl", "ndjson"], po: ["gettext", "po", "pot"], srt: ["SRT", "srt"], vtt: ["WebVTT", "vtt"],
  docx: ["Word", "docx"],
};

/** A heading, a fence, a table, a quotation, an item or a link. */
const MARKDOWN = /^(#{1,6} |```|\||> |[-*] )|\]\(/m;

/** @typedef {{text?: string, name?: string, file?: string, format: string, column: string, strength: number}} Asked */

/** @param {string} style @returns {import("./main.js").View} */
export function playground(style) {
  const input = h("textarea.text", { rows: 4, required: "", "aria-label": "Plain text", placeholder: "Write something plain, or open a document." });
  const format = h("select", { "aria-label": "Format", onchange: offerColumn },
    h("option", { value: "" }, "Tell from the text"), Object.entries(FORMATS).map(([value, [name]]) => h("option", { value }, name)));
  const column = h("input", { "aria-label": "Column or field", placeholder: "Column or field", hidden: "" });
  const chooser = h("input", { type: "file", "aria-label": "Open a document", onchange: openDocument });
  const sides = ["Checkpoint", "Compared with"].map((label) => ({ label, choice: h("select"), result: h("div.result", { "aria-live": "polite" }) }));
  const send = h("button.primary", {}, "Restyle");
  const strength = h("input", { type: "range", min: 0, max: 1, step: 0.25, value: 0.5, "aria-label": "Strength" });
  const openName = h("strong");
  const openNote = h("p", { hidden: "" }, openName, " ", h("button", { type: "button", onclick: () => hold(null) }, "Close the file"));
  /** A file is sent as its bytes, which a text area would alter. @type {{name: string, file: string} | null} */
  let opened = null;

  function offerColumn() {
    column.hidden = !["csv", "tsv", "json", "jsonl"].includes(format.value);
  }

  /** @param {typeof opened} file */
  function hold(file) {
    opened = file;
    input.hidden = input.disabled = !!file;
    openNote.hidden = !file;
    openName.textContent = file?.name ?? "";
    const ending = file?.name.split(".").pop()?.toLowerCase() ?? "";
    format.value = Object.entries(FORMATS).find(([, names]) => names.includes(ending))?.[0] ?? "";
    offerColumn();
  }

  async function openDocument() {
    const [file] = chooser.files;
    if (!file) return;
    try {
      hold({ name: file.name, file: await base64(await bytesOf(file)) });
    } catch (error) {
      toast(`${file.name}: ${/** @type {Error} */ (error).message}`, true);
    }
    chooser.value = "";
  }

  /** The form is read once, at the start. @param {Event} event */
  async function restyle(event) {
    event.preventDefault();
    if (send.disabled) return;
    send.disabled = true;
    const text = input.value;
    const kind = format.value || (opened ? "text" : MARKDOWN.test(text) ? "markdown" : text.trim().includes("\n") ? "text" : "");
    const wanted = sides.map(({ choice, result }) => ({ checkpoint: choice.value, result }));
    /** @type {Asked} */
    const asked = {
      format: kind, column: column.hidden ? "" : column.value, strength: strength.valueAsNumber,
      ...(opened ?? (kind ? { file: await base64(text) } : { text })),
    };
    for (const { checkpoint, result } of wanted) result.replaceChildren(checkpoint ? h("p.muted", {}, "Writing…") : "");
    for (const { checkpoint, result } of wanted.filter((side) => side.checkpoint)) {
      try {
        result.replaceChildren(drawResult(style, asked, await about(style, "try", { ...asked, checkpoint }), result === sides[0].result));
      } catch (error) {
        result.replaceChildren(h("p.banner", {}, inFields(/** @type {Error} */ (error).message)));
      }
    }
    send.disabled = false;
  }

  const form = h("form.stack", { onsubmit: restyle },
    h("section.card", {}, h("h2", {}, "Plain text"), input, openNote,
      h("div.actions", {}, chooser, format, column, h("label.strength", {}, "Strength", strength), h("span.muted", {}, h("kbd", {}, "Ctrl"), " ", h("kbd", {}, "Enter")), send)),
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

/** @param {ArrayBuffer | string} content @returns {Promise<string>} */
const base64 = (content) => new Promise((resolve) => {
  const reader = new FileReader();
  reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
  reader.readAsDataURL(new Blob([content]));
});

/**
 * @param {string} style @param {Asked} asked @param {{checkpoint: string, passages: import("./sentences.js").Sentence[][]}} tried
 * @param {boolean} own whether it is the side that is reviewed
 * @returns {HTMLElement}
 */
function drawResult(style, asked, { checkpoint, passages }, own) {
  const rewrites = () => passages.map((sentences) => sentences.map((s) => s.text).join(""));
  const whole = h("p.text.output", { hidden: !!asked.format && "" }, asked.format ? "" : rewrites());

  async function download() {
    try {
      const { file, unfit } = await about(style, "write", { ...asked, rewrites: rewrites() });
      h("a", { download: asked.name || `${style}.${FORMATS[/** @type {keyof FORMATS} */ (asked.format)][1]}`, href: `data:application/octet-stream;base64,${file}` }).click();
      if (unfit) toast(`The format cannot hold your edit of “${unfit.join("”, “")}”, so that is as it was.`, true);
    } catch (error) {
      toast(`Not downloaded: ${/** @type {Error} */ (error).message}`, true);
    }
  }

  return h("div", {},
    h("p.muted.author", {}, "By ", h("code", {}, checkpoint), " ", asked.format && h("button", { type: "button", onclick: download }, "Download")), whole,
    own && h("p.muted", {}, "What you keep, put back, edit or choose is served from then on, wherever that sentence stands, and the next checkpoint learns it."),
    drawSentences(passages.flat(), { style, checkpoint, strength: asked.strength }, own ? () => whole.hidden || whole.replaceChildren(...rewrites()) : null));
}
