// A person's own sets. The server keeps them, and this module keeps the page in step with it.

/** @import { Description, SetName, Size, State } from "./types.js" */
import { ask } from "./api.js";
import { setOf } from "./games.js";
import { want } from "./requests.js";
import { newId, state, update } from "./state.js";

const POLL_MS = 1500;

/** It gets a file with its first look or game.
 * @param {Size} size @returns {SetName} */
export const newSet = (size) => ({ id: `set-${newId()}`, size });

export const keptSets = () => state.sets.filter((set) => !set.is_removed && !set.problem);

/** @param {string} cell @param {string} move */
export const isOnLine = (cell, move) => (move[0] === "r" ? cell[1] : cell[3]) === move[1];

export async function refreshSets() {
  const { done } = state.writes;
  const { sets } = await ask("sets");
  const isNews = done === state.writes.done && JSON.stringify(sets) !== JSON.stringify(state.sets);
  if (isNews) update(() => (state.sets = sets));
}

/** Other tabs and phones may change a set at any time. A failure shows with the next request that matters. */
export async function watchSets() {
  for (;;) {
    await new Promise((done) => setTimeout(done, POLL_MS));
    if (!document.hidden) await refreshSets().catch(() => {});
  }
}

/** @type {Promise<unknown>} */
let lastWrite = Promise.resolve();

/** Writes wait in line, and are never abandoned, so the page always knows which of them have happened.
 * @param {SetName} set @param {object} fields */
export async function write(set, fields) {
  const answer = lastWrite.then(() => ask("change", { set, ...fields }));
  const listed = answer.then(refreshSets);
  lastWrite = listed.catch(() => {});
  update(({ writes }) => writes.waiting++);
  await lastWrite;
  try {
    return await answer;
  } finally {
    // The caller acts on the answer before anything else hears that the write is over.
    setTimeout(() =>
      update(({ writes }) => Object.assign(writes, { waiting: writes.waiting - 1, done: writes.done + 1 })),
    );
  }
}

/** @param {State} state @param {"toy" | "dialog"} purpose */
function questionFor({ game, tab, settings, sets, writes }, purpose) {
  const set = purpose === "toy" ? game?.toy && setOf(game.toy) : tab.look?.set;
  if (!set) return null;
  const [entry, version] = [purpose === "toy" ? game.toy.id : null, sets.find(({ id }) => id === set.id)?.version];
  return { set, entry, turned: settings.turned, version, writes: writes.done };
}

/** The last description of the set, even if it is being asked for again.
 * @param {State} state @param {"toy" | "dialog"} purpose @returns {Description | null} */
export const describedFor = (state, purpose) =>
  state.described[purpose]?.id === questionFor(state, purpose)?.set.id ? state.described[purpose] : null;

/** @param {State} state @param {"toy" | "dialog"} purpose */
export const isUpToDate = (state, purpose) =>
  !state.writes.waiting && state.described[purpose]?.key === JSON.stringify(questionFor(state, purpose));

/** @param {State} state */
export function wantDescriptions(state) {
  for (const purpose of /** @type {const} */ (["toy", "dialog"])) {
    const question = !state.writes.waiting && questionFor(state, purpose);
    want(`${purpose} set`, question, async (request) => {
      const found = await request("set", question);
      update(() => (state.described[purpose] = { ...found, id: question.set.id, key: JSON.stringify(question) }));
    });
  }
}
