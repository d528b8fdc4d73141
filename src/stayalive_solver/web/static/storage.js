// Keeps this tab's game and edits in its session storage, and the games of all tabs in the browser's local storage.

/** @import { Game, Seat, State } from "./types.js" */
import { defaults, emptySeats, gameOf, newId, state, update } from "./state.js";
import { findIn } from "./tree.js";

const FORMAT = 1;
const KEY = "stayalive";
const MOST_GAMES = 30;
const AUTHOR = Math.random(); // Only this visit's own copy of a game gives way to one with other names or notes.

/** @type {Record<string, string>} What this tab last wrote under each name. */
const saved = {};
/** The names whose last write failed. */
const unsaved = new Set();
/** @type {string} */
let archived;
/** @type {State["edits"]} */
let savedEdits;

/** Storage may be full, damaged or switched off, and the page still works.
 * @template Value @param {() => Value} work */
function attempt(work) {
  try {
    return work();
  } catch {
    return null;
  }
}

/** @param {"localStorage" | "sessionStorage"} storage @param {string} name */
function read(storage, name) {
  const stored = attempt(() => JSON.parse(window[storage].getItem(`${KEY}.${name}`)));
  return stored?.format === FORMAT ? stored.value : undefined;
}

/** Only what has changed is written, so that one tab does not undo another's changes. Returns whether it had.
 * @param {"localStorage" | "sessionStorage"} storage @param {string} name @param {unknown} value */
function write(storage, name, value) {
  const text = JSON.stringify({ format: FORMAT, value });
  if (saved[name] === text) return false;
  saved[name] = text;
  const hasFailed = attempt(() => window[storage].setItem(`${KEY}.${name}`, text)) === null;
  unsaved[hasFailed ? "add" : "delete"](name);
  return true;
}

/** @param {string} name */
export const storedByName = (name) => read("localStorage", name);

export const storedNames = () =>
  (attempt(() => Object.keys(localStorage)) ?? [])
    .filter((key) => key.startsWith(`${KEY}.`))
    .map((key) => key.slice(KEY.length + 1));

/** @param {string} name @param {unknown} value */
export const storeByName = (name, value) => write("localStorage", name, value);

export function refreshPreferences() {
  for (const [name, value] of Object.entries(defaults())) {
    state[name] = read("localStorage", name) ?? state[name];
    if (name === "settings") state.settings = { ...value, ...state.settings };
    saved[name] = JSON.stringify({ format: FORMAT, value: state[name] });
  }
}

export function restoreTab() {
  state.tab = read("sessionStorage", "dialogs") ?? state.tab;
  state.edits = read("sessionStorage", "edits") ?? state.edits;
}

/** Earlier releases stored games with fewer fields, kept the seats beside the game, and kept its set in the browser.
 * @param {any} stored @param {Seat[]} [seats] @returns {Game} */
function whole(stored, seats) {
  if (!stored) return null;
  const { table: earlier, ...fields } = stored;
  const game = { ...gameOf(stored.tree, false, seats ?? storedByName("seats") ?? emptySeats()), ...fields };
  if (earlier?.toy) {
    const { toy: set, known, ...place } = earlier;
    game.toy = { ...place, set: storedByName("moved")?.[set] ?? `set-${newId()}`, stamp: "" };
  }
  return game;
}

export const gameOfThisTab = () => whole(read("sessionStorage", "current"));
export const lastGame = () => whole(read("localStorage", "game"));

/** The newest first, from all tabs.
 * @returns {{ game: Game, time: number }[]} */
export const earlierGames = () =>
  (storedByName("games") ?? []).map(({ game, seats, time }) => ({ game: whole(game, seats), time }));

/** A game takes the place only of those that it contains, so that no tab can destroy another's.
 * @param {Game} game */
function archive(game) {
  const { nodes } = game.tree;
  const contents = JSON.stringify([Object.values(nodes).map(({ proof, ...node }) => node), game.endedAt, game.seats]);
  if (contents === archived || (Object.keys(nodes).length === 1 && !nodes[0].comment)) return;
  archived = contents;
  /** @param {Game} other */
  const isOnSameSet = (other) => other.toy?.id === game.toy?.id && other.secret === game.secret;
  /** @param {Game} each @param {number[]} ids */
  const words = ({ tree, seats }, ids) => JSON.stringify([seats, ids.map((id) => tree.nodes[id].comment ?? "")]);
  /** @param {Game} larger @param {Game} smaller */
  const contains = (larger, smaller) => {
    const ids = isOnSameSet(larger) && isOnSameSet(smaller) && findIn(larger.tree, smaller.tree);
    return ids && words(larger, [...ids.values()]) === words(smaller, [...ids.keys()]);
  };
  /** @param {Game} other */
  const isEditedHere = (other) => other.author === AUTHOR && isOnSameSet(other) && findIn(game.tree, other.tree);
  const others = earlierGames().filter((each) => !contains(game, each.game) && !isEditedHere(each.game));
  if (others.some((each) => contains(each.game, game))) return;
  const entry = { game: { ...game, review: null, author: AUTHOR }, time: Date.now() };
  write("localStorage", "games", [entry, ...others].slice(0, MOST_GAMES));
}

/** Where room is short, the oldest edits give way. They are all still in force. */
function saveEdits() {
  savedEdits = state.edits;
  for (let kept = state.edits.past.length; kept >= 0; kept = kept ? kept >> 1 : -1) {
    write("sessionStorage", "edits", { ...state.edits, past: kept ? state.edits.past.slice(-kept) : [] });
    if (!unsaved.delete("edits")) return;
  }
}

export function save() {
  for (const name of Object.keys(defaults())) write("localStorage", name, state[name]);
  write("sessionStorage", "dialogs", state.tab);
  if (state.game && write("sessionStorage", "current", state.game)) {
    write("localStorage", "game", state.game);
    archive(state.game);
  }
  if (savedEdits !== state.edits) saveEdits();
  if (state.isStorageBroken !== unsaved.size > 0) update(() => (state.isStorageBroken = unsaved.size > 0));
}
