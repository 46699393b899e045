import { bytesOf, call, inFields } from "./api.js";
import { count, h, toast } from "./dom.js";

/** @typedef {{name: string, sentences: number}} Speaker */

/**
 * Ingests a file, and says how that went.
 * @param {File} file @param {Record<string, string>} options @returns {Promise<{ok: boolean, text: string, notes: string[], speakers?: Speaker[]}>}
 */
async function send(file, options) {
  try {
    const limit = await call("console/limits");
    if (file.size > limit.bytes) throw new Error(`It is over ${limit.size}. Split it, or raise the setting http.max_body.`);
    const { added, known, repeated, skipped, notes } = await call(`v1/files?${new URLSearchParams({ ...options, name: file.name, ask: "true" })}`, await bytesOf(file));
    const text = `${count(added)} new ${added === 1 ? "sentence" : "sentences"} for ${options.style}, ${count(repeated)} repeated, ${count(known - repeated)} already there, ${count(skipped)} skipped.`;
    return { ok: true, text, notes: notes.map(inFields) };
  } catch (error) {
    const { message, cause } = /** @type {Error & {cause?: {speakers?: Speaker[]}}} */ (error);
    if (cause?.speakers) return { ok: false, text: `Several people speak in it. Whose words are for the style above?`, notes: [], speakers: cause.speakers };
    return { ok: false, text: inFields(message), notes: [] };
  }
}

/** @param {Speaker[]} speakers @param {(name: string) => void} choose @returns {HTMLElement} */
function offer(speakers, choose) {
  const button = (/** @type {string} */ label, /** @type {string} */ name) => h("button", { type: "button", onclick: () => choose(name) }, label);
  return h("p.speakers", {}, speakers.map(({ name, sentences }) => button(`${name} (${count(sentences)})`, name)), button("Everyone", "*"));
}

/**
 * Opens the dialog for the button, and for files that are dropped anywhere. Nothing is sent before it is confirmed,
 * and the form is read only then.
 * @param {() => string} currentStyle
 */
export function acceptUploads(currentStyle) {
  const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("#upload"));
  const form = /** @type {HTMLFormElement} */ (dialog.querySelector("form"));
  const outcomes = /** @type {HTMLElement} */ (dialog.querySelector("#uploaded"));
  const fields = /** @type {any} */ (form.elements);
  let queue = Promise.resolve();
  let openings = 0;
  let used = false; // whether the form's options were for files that have been sent

  function open() {
    if (dialog.open) return;
    openings++;
    reset(currentStyle());
    dialog.showModal();
  }

  /** @param {string} style */
  function reset(style) {
    form.reset();
    form.querySelector("details")?.removeAttribute("open");
    fields.style.value = style;
    fields.style.setCustomValidity("");
    used = false;
  }

  const forgetSeen = () => outcomes.querySelectorAll("li:not([aria-busy])").forEach((row) => row.remove());

  /** @param {File} file @param {Record<string, string>} options */
  function enqueue(file, options) {
    const opening = openings;
    const waiting = h("li.muted", { "aria-busy": true }, h("strong", {}, file.name), `: on its way to ${options.style}…`);
    outcomes.append(waiting);
    queue = queue.then(async () => {
      const { ok, text, notes, speakers } = await send(file, options);
      const outcome = h(ok || speakers ? "li" : "li.banner", {}, h("strong", {}, file.name), `: ${text}`, notes.map((note) => h("p.muted", {}, note)));
      waiting.replaceWith(outcome);
      if (speakers) {
        outcome.append(offer(speakers, (speaker) => {
          if (!fields.style.reportValidity()) return;
          outcome.remove();
          enqueue(file, { ...options, speaker, style: fields.style.value });
        }));
        open();
        fields.style.value = options.style;
      } else if (!dialog.open) toast(`${file.name}: ${text}`, !ok);
      else if (ok && opening === openings) location.hash = `overview/${options.style}`;
    });
  }

  document.querySelector("#add")?.addEventListener("click", open);
  fields.close.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", forgetSeen);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const options = Object.fromEntries(["style", "format", "layout", "column", "encoding", "speaker"].map((name) => [name, fields[name].value]).filter(([, value]) => value));
    if (!outcomes.querySelector("[aria-busy]")) forgetSeen();
    used = true;
    for (const file of fields.files.files) enqueue(file, options);
  });
  fields.style.addEventListener("input", () => fields.style.setCustomValidity(
    fields.style.validity.patternMismatch ? "A style's name has up to 64 letters from A to Z, digits, - and _, and starts with a letter or a digit." : ""));
  addEventListener("beforeunload", (event) => outcomes.querySelector("[aria-busy]") && event.preventDefault());
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    document.body.classList.remove("dropping");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    open();
    if (used) reset(fields.style.value);
    fields.files.files = event.dataTransfer.files;
  });
}
