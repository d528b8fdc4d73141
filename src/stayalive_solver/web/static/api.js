// The page holds no rules: it asks the server.

const BUSY = 429;

/** @param {string} route @param {object} fields @param {AbortSignal} signal */
async function send(route, fields, signal) {
  const headers = { "Content-Type": "application/json" };
  try {
    const response = await fetch(`api/${route}`, { method: "POST", headers, body: JSON.stringify(fields), signal });
    return { response, answer: await response.json().catch(() => null) };
  } catch (error) {
    throw signal?.aborted ? error : new Error("the server does not answer: is stayalive serve still running?");
  }
}

/** An error `isRefusal` if the server understood and said no, so that asking again cannot help.
 * @param {string} route @param {object} fields @param {{ signal?: AbortSignal, onBusy?: () => void }} options */
export async function ask(route, fields = {}, { signal, onBusy } = {}) {
  for (;;) {
    const { response, answer } = await send(route, fields, signal);
    signal?.throwIfAborted();
    if (response.ok && answer) return answer;
    if (response.status !== BUSY) {
      const error = new Error(answer?.error ?? `the server failed, with status ${response.status}`);
      throw Object.assign(error, { isRefusal: response.status === 400 });
    }
    onBusy?.(); // the server made it wait before saying so
  }
}
