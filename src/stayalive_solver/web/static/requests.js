// Keeps at most one request of each name under way, and notes in the state how it is going.

/** @import { Ask } from "./types.js" */
import { ask } from "./api.js";
import { update } from "./state.js";

const SLOW_MS = 1500;
const running = new Map();

/** @param {string} name @param {AbortController & { isRunning?: boolean }} controller @param {(ask: Ask, signal: AbortSignal) => Promise<unknown>} work */
async function run(name, controller, work) {
  const { signal } = controller;
  const note = (status, error = undefined) =>
    signal.aborted || update((state) => (state.requests[name] = status && { status, error }));
  let wasBusy = false;
  const onBusy = () => {
    wasBusy = true;
    note("busy");
  };
  const watch = setInterval(async () => {
    const server = await ask("status", {}, { signal }).catch(() => null);
    if (server && controller.isRunning) note(server.is_compiling ? "compiling" : wasBusy ? "busy" : "waiting");
    wasBusy &&= server?.is_compiling;
  }, SLOW_MS);
  controller.isRunning = true;
  note("waiting");
  try {
    await work((route, fields) => ask(route, fields, { signal, onBusy }), signal);
    note(null);
  } catch (error) {
    note("failed", error.message);
  } finally {
    controller.isRunning = false;
    clearInterval(watch);
  }
}

/** Run `work` once for each new `key`. A request for another key, or for none, is abandoned, so no answer is stale.
 * @param {string} name @param {unknown} key @param {(ask: Ask, signal: AbortSignal) => Promise<unknown>} work */
export function want(name, key, work) {
  const text = key ? JSON.stringify(key) : undefined;
  if (running.get(name)?.text === text) return;
  running.get(name)?.controller.abort();
  running.delete(name);
  update((state) => (state.requests[name] = null));
  if (!key) return;
  const controller = new AbortController();
  running.set(name, { text, controller });
  run(name, controller, work);
}

export function retryFailed() {
  update((state) => {
    for (const [name, request] of Object.entries(state.requests)) {
      if (request?.status === "failed") running.delete(name);
    }
  });
}
