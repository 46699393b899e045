const login = /** @type {HTMLDialogElement} */ (document.querySelector("#login"));
const field = /** @type {HTMLInputElement} */ (login.querySelector("input"));
login.addEventListener("submit", () => sessionStorage.setItem("token", field.value));

/**
 * Gets a path, or posts to it if there is a body. A refusal is thrown with the server's message.
 * @param {string} path
 * @param {object} [body] a file is sent as it is, and anything else as JSON
 * @returns {Promise<any>}
 */
export async function call(path, body) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Error("idiolect does not answer. Is `idiolect up` still running?");
  });
  if (response.status === 401 && !login.open) login.showModal();
  const answer = await response.json().catch(() => ({ message: `The server answered with status ${response.status}.` }));
  if (!response.ok) throw new Error(answer.message);
  return answer;
}

/** @param {string} style @param {string} route @param {object} [body] @returns {Promise<any>} */
export const about = (style, route, body) => call(`console/styles/${encodeURIComponent(style)}/${route}`, body);
