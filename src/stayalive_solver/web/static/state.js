// The page's one model. Everything is drawn from it, and it changes only through `update`.

/** @import { Game, Seat, State, Tree } from "./types.js" */

export const newId = () => `${Date.now().toString(36)}${Math.random().toString(36).slice(2, 10)}`;

/** @returns {Seat[]} */
export const emptySeats = () => Array.from({ length: 4 }, () => ({ name: "", strength: "" }));

/** What this browser keeps between visits, beside its games.
 * @returns {Pick<State, "settings" | "newGame" | "lookDrafts">} */
export const defaults = () => ({
  settings: { hints: true, threats: false, patterns: false, fortresses: false, turned: 0 },
  newGame: null,
  lookDrafts: {},
});

/** @type {State} */
export const state = {
  ...defaults(),
  // These three belong to this tab, and outlive a reload.
  game: null,
  edits: { past: [], future: [] },
  tab: { draft: null, look: null, link: "" },
  // The rest comes from the server or the moment, and is never stored.
  choices: null,
  sets: [],
  described: { toy: null, dialog: null },
  writes: { waiting: 0, done: 0 },
  view: null,
  analysis: null,
  standoff: null,
  slideView: null,
  previewed: null, // a move that was tapped once, to be read about
  move: null, // one that has been chosen, and not yet confirmed
  round: 0, // of the analysis of this position
  keepsThinking: false,
  reviewing: null,
  pointed: null,
  message: null,
  isStorageBroken: false,
  isAnimating: false,
  requests: {}, // by name, each with the status "waiting", "busy", "compiling" or "failed"
};

/** @param {Tree} tree @param {boolean} isLive @param {Seat[]} seats @returns {Game} */
export const gameOf = (tree, isLive, seats) => ({
  id: newId(),
  tree,
  seats: structuredClone(seats),
  isLive,
  toy: null,
  secret: null,
  isDealt: false,
  tags: {},
  review: null,
  endedAt: null,
  playedOnAt: null,
});

/** @type {((state: State) => void)[]} */
const listeners = [];
let isNotifying = false;
let isStale = false;

/** @param {(state: State) => void} listener */
export const subscribe = (listener) => listeners.push(listener);

/** @param {(state: State) => unknown} change */
export function update(change) {
  change(state);
  isStale = true;
  if (isNotifying) return;
  isNotifying = true;
  try {
    while (isStale) {
      isStale = false;
      for (const listener of listeners) listener(state);
    }
  } finally {
    isNotifying = false;
  }
}

/** Whatever belonged to the position that is being left. */
export function leavePosition() {
  Object.assign(state, { move: null, round: 0, keepsThinking: false, pointed: null, previewed: null, message: null });
}
