import { call } from "./api.js";
import { count, h } from "./dom.js";

/**
 * Opens the dialog for the button, and for files that are dropped anywhere. Nothing is sent before it is confirmed.
 * @param {() => string} currentStyle
 */
export function acceptUploads(currentStyle) {
  const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("#upload"));
  const form = /** @type {HTMLFormElement} */ (dialog.querySelector("form"));
  const outcomes = /** @type {HTMLElement} */ (dialog.querySelector("#uploaded"));
  const fields = /** @type {any} */ (form.elements);

  function open() {
    if (dialog.open) return;
    fields.style.value = currentStyle();
    outcomes.replaceChildren();
    dialog.showModal();
  }

  /** @param {File} file @returns {Promise<HTMLElement>} */
  async function send(file) {
    const query = new URLSearchParams({ name: file.name });
    for (const name of ["style", "layout", "column", "encoding"]) if (fields[name].value) query.set(name, fields[name].value);
    try {
      const { added, known, skipped, notes } = await call(`v1/files?${query}`, file);
      location.hash = `overview/${query.get("style")}`;
      return h("li", {}, h("strong", {}, file.name), `: ${count(added)} new sentences, ${count(known)} already there, ${count(skipped)} skipped.`,
        notes.map((/** @type {string} */ note) => h("p.muted", {}, note)));
    } catch (error) {
      return h("li.banner", {}, /** @type {Error} */ (error).message);
    }
  }

  document.querySelector("#add")?.addEventListener("click", open);
  fields.close.addEventListener("click", () => dialog.close());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    fields.send.disabled = true;
    outcomes.replaceChildren();
    for (const file of fields.files.files) outcomes.append(await send(file));
    fields.send.disabled = false;
  });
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
    fields.files.files = event.dataTransfer.files;
    open();
  });
}
