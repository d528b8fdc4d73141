// Keeps the game in the browser's history, which gives undo, and the rest in its local storage.

import { defaults, state } from "./state.js";
import { plyOf, recordOf } from "./tree.js";

const FORMAT = 1;
const KEY = "stayalive";
const [RESAVE_MS, BURST, BURST_MS] = [1500, 50, 30_000];
const saved = {};
let resave;
let writtenAt = [];

/** Storage may be full, damaged or switched off, and the page still works. */
function attempt(work) {
  try {
    return work();
  } catch {
    return null;
  }
}

const ofThisFormat = (stored) => (stored?.format === FORMAT ? stored : null);
const read = (storage, name) => ofThisFormat(attempt(() => JSON.parse(window[storage].getItem(`${KEY}.${name}`))));

/** Only what has changed is written, so that one tab does not undo another's changes. */
function write(storage, name, value) {
  const text = JSON.stringify({ format: FORMAT, value });
  if (saved[name] === text) return false;
  saved[name] = text;
  attempt(() => window[storage].setItem(`${KEY}.${name}`, text));
  return true;
}

export function restorePreferences() {
  for (const [name, value] of Object.entries(defaults())) {
    state[name] = read("localStorage", name)?.value ?? value;
    saved[name] = JSON.stringify({ format: FORMAT, value: state[name] });
  }
  state.steps.last = read("sessionStorage", "steps")?.value ?? 0;
}

export const currentEntry = () => ofThisFormat(history.state);
export const lastGame = () => read("localStorage", "game")?.value;

function toHistory(method) {
  const { game, steps } = state;
  const link = new URLSearchParams({ game: recordOf(game.tree), ply: plyOf(game.tree) });
  attempt(() => history[method]({ format: FORMAT, game, at: steps.at }, "", `#${link}`));
}

export function save() {
  for (const name of Object.keys(defaults())) write("localStorage", name, state[name]);
  write("sessionStorage", "steps", state.steps.last);
  if (!state.game) return;
  if (write("localStorage", "game", state.game) || currentEntry()?.at !== state.steps.at) {
    // A key that is held down would reach the browser's limit on changes of the history, and so block undo.
    writtenAt = [...writtenAt.filter((time) => time > performance.now() - BURST_MS), performance.now()];
    if (writtenAt.length <= BURST) toHistory("replaceState");
    clearTimeout(resave);
    resave = setTimeout(() => state.game && toHistory("replaceState"), RESAVE_MS);
  }
}

/** Call it just before a change that loses something: Back and Undo then return to the game as it is now. */
export function keepForUndo() {
  if (!state.game) return;
  toHistory("replaceState");
  state.steps = { at: state.steps.at + 1, last: state.steps.at + 1 };
  toHistory("pushState");
}
