const login = /** @type {HTMLDialogElement} */ (document.querySelector("#login"));
const field = /** @type {HTMLInputElement} */ (login.querySelector("input"));
const wrong = /** @type {HTMLElement} */ (login.querySelector(".banner"));
login.addEventListener("submit", () => {
  sessionStorage.setItem("token", field.value);
  field.value = "";
  dispatchEvent(new Event("changed"));
});

const PATIENCE_MS = { GET: 15_000, POST: 1_800_000 };

/**
 * Gets a path, or posts to it if there is a body. A refusal is thrown with the server's message.
 * @param {string} path
 * @param {object} [body] bytes are sent as they are, and anything else as JSON
 * @returns {Promise<any>}
 */
export async function call(path, body) {
  const token = sessionStorage.getItem("token");
  const method = body ? "POST" : "GET";
  /** @param {Error} error @returns {never} */
  function silent(error) {
    throw new Error(error.name === "TimeoutError" ? "idiolect takes too long to answer." : "idiolect does not answer. Is `idiolect up` still running?");
  }
  const response = await fetch(path, {
    method,
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: body instanceof ArrayBuffer ? body : JSON.stringify(body),
    signal: AbortSignal.timeout(PATIENCE_MS[method]),
  }).catch(silent);
  if (response.status === 401 && !login.open && token === sessionStorage.getItem("token")) {
    wrong.hidden = !token;
    login.showModal();
  }
  const answer = await response.json().catch((error) => (response.ok ? silent(error) : { message: `The server answered with status ${response.status}.` }));
  if (!response.ok) throw new Error(answer.message, { cause: answer });
  return answer;
}

/** @param {string} style @param {string} route @param {object} [body] @returns {Promise<any>} */
export const about = (style, route, body) => call(`console/styles/${encodeURIComponent(style)}/${route}`, body);

/** The server's messages name the command's flags. @param {string} message @returns {string} */
export const inFields = (message) => message.replace(/(?:its |another )?--(layout|column|encoding|format|speaker)(?: NAME)?\b(?!-)/g, (_, name) => `the field “${name[0].toUpperCase()}${name.slice(1)}”`);

/** @param {File} file @returns {Promise<ArrayBuffer>} */
export const bytesOf = (file) => file.arrayBuffer().catch(() => {
  throw new Error("It cannot be read. If it has changed, choose it again; if it is a folder, choose its files.");
});
