// Calls to the app's own routes.

/**
 * Rejects with an error whose `status` is set if the server answered, and whose message can be shown.
 * @param {string} path
 * @param {unknown} body
 * @returns {Promise<any>}
 */
export async function post(path, body) {
  let response;
  try {
    response = await fetch(`/api${path}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(30000),
    });
  } catch {
    throw new Error("The server cannot be reached.");
  }
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  const message = reply?.error ?? `The server answered with status ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}
