// Keeps the game in the browser's history, which gives undo, and the rest in its local storage.

import { linkOf } from "./record.js";
import { defaults, emptySeats, gameOf, state } from "./state.js";
import { findIn } from "./tree.js";

const FORMAT = 1;
const KEY = "stayalive";
const [RESAVE_MS, BURST, BURST_MS] = [1500, 50, 30_000];
const MOST_GAMES = 30;
const AUTHOR = Math.random(); // Only this visit's own copy of a game gives way to one with other names or notes.
const saved = {};
let resave, archived;
let isReturning = false; // to the entry that Back left while a dialog was open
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

export const storedByName = (name) => read("localStorage", name)?.value;

export const storedNames = () =>
  (attempt(() => Object.keys(localStorage)) ?? [])
    .filter((key) => key.startsWith(`${KEY}.`))
    .map((key) => key.slice(KEY.length + 1));

/** It writes whatever this tab wrote last, since another tab may have written since. */
export function storeByName(name, value) {
  delete saved[name];
  write("localStorage", name, value);
}

export function refreshPreferences() {
  for (const [name, value] of Object.entries(defaults())) {
    state[name] = read("localStorage", name)?.value ?? state[name];
    if (name === "settings") state.settings = { ...value, ...state.settings };
    saved[name] = JSON.stringify({ format: FORMAT, value: state[name] });
  }
}

export function restoreTab() {
  state.steps.last = read("sessionStorage", "steps")?.value ?? 0;
  state.tab = read("sessionStorage", "tab")?.value ?? state.tab;
}

/** Earlier releases stored games with fewer fields, and kept the seats beside the game. */
const whole = (game, seats) =>
  game && { ...gameOf(game.tree, false, seats ?? storedByName("seats") ?? emptySeats()), ...game };

/** The history's entry may lag behind, and then this tab's session storage has the newer game. */
export function currentEntry() {
  const [entry, newer] = [ofThisFormat(history.state), read("sessionStorage", "entry")?.value];
  const latest = entry?.stamp && newer?.stamp === entry.stamp ? newer : entry;
  return latest && { ...latest, game: whole(latest.game, latest.seats) };
}

export const lastGame = () => whole(read("localStorage", "game")?.value);

/** The newest first, from all tabs: { game, time }. */
export const earlierGames = () =>
  (storedByName("games") ?? []).map(({ game, seats, time }) => ({ game: whole(game, seats), time }));

/** A game takes the place only of those that it contains, so that no tab can destroy another's. */
function archive(game) {
  const { nodes } = game.tree;
  const contents = JSON.stringify([Object.values(nodes).map(({ proof, ...node }) => node), game.endedAt, game.seats]);
  if (contents === archived || (Object.keys(nodes).length === 1 && !nodes[0].comment)) return;
  archived = contents;
  const words = ({ tree, seats }, ids) => JSON.stringify([seats, ids.map((id) => tree.nodes[id].comment ?? "")]);
  const contains = (larger, smaller) => {
    const ids = larger.table?.id === smaller.table?.id && findIn(larger.tree, smaller.tree);
    return ids && words(larger, [...ids.values()]) === words(smaller, [...ids.keys()]);
  };
  const isEditedHere = (other) =>
    other.author === AUTHOR && other.table?.id === game.table?.id && findIn(game.tree, other.tree);
  const others = earlierGames().filter((each) => !contains(game, each.game) && !isEditedHere(each.game));
  if (others.some((each) => contains(each.game, game))) return;
  const entry = { game: { ...game, review: null, done: [], undone: [], author: AUTHOR }, time: Date.now() };
  write("localStorage", "games", [entry, ...others].slice(0, MOST_GAMES));
}

const entryNow = (stamp) => ({ format: FORMAT, game: state.game, at: state.steps.at, stamp });

function toHistory(method) {
  attempt(() => history[method](entryNow(Math.random()), "", linkOf(state)));
}

export function save() {
  for (const name of Object.keys(defaults())) write("localStorage", name, state[name]);
  write("sessionStorage", "steps", state.steps.last);
  write("sessionStorage", "tab", state.tab);
  if (!state.game || !state.choices || isReturning) return;
  const isChanged = write("localStorage", "game", state.game);
  if (!isChanged && history.state?.at === state.steps.at) return;
  archive(state.game);
  // A key that is held down would reach the browser's limit on changes of the history, and so block undo.
  writtenAt = [...writtenAt.filter((time) => time > performance.now() - BURST_MS), performance.now()];
  if (writtenAt.length <= BURST) toHistory("replaceState");
  else write("sessionStorage", "entry", entryNow(history.state?.stamp));
  clearTimeout(resave);
  resave = setTimeout(() => history.state?.at === state.steps.at && toHistory("replaceState"), RESAVE_MS);
}

/** Call it just before a change that loses something: Back and Undo then return to the game as it is now. */
export function keepForUndo() {
  if (!state.game) return;
  archive(state.game);
  toHistory("replaceState");
  state.steps = { at: state.steps.at + 1, last: state.steps.at + 1 };
  Object.assign(state.game, { done: [], undone: [] });
  toHistory("pushState");
}

/** Put an entry behind the first one, so that Back has somewhere to go while a dialog is open. */
export function guardDialog() {
  if (state.tab.isGuarded || state.steps.last > 0 || !state.game) return;
  state.tab.isGuarded = true;
  attempt(() => history.replaceState({ isGuard: true }, ""));
  toHistory("pushState");
}

/** Whether a step through the history is dealt with here: Back closes a dialog, and passes over that entry. */
export function takesStep() {
  const dialog = document.querySelector("dialog[open]");
  const { isGuard, at } = history.state ?? {};
  if (isReturning) {
    isReturning = false;
    dialog?.close();
  } else if (dialog && (isGuard || at < state.steps.at)) {
    isReturning = true;
    history.forward();
  } else if (isGuard) history.back();
  else return false;
  return true;
}
