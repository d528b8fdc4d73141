// The page's one model. Everything is drawn from it, and it changes only through `update`.

/** A seat with no strength is a person's. */
export const emptySeats = () => Array.from({ length: 4 }, () => ({ name: "", strength: "" }));

/** What is kept between visits, beside the game. */
export const defaults = () => ({
  settings: { hints: true, threats: false, patterns: false, fortresses: false, turned: 0 },
  sets: [], // the user's own boards, for games on the screen
  newGame: null, // the last choices in New game
});

export const state = {
  ...defaults(),
  game: null, // see `gameOf`. Each entry of the browser's history holds one.
  steps: { at: 0, last: 0 }, // among those entries
  toys: {}, // by id: see toys.js
  tab: { draft: null, look: null, isGuarded: false }, // what this tab's dialogs hold, which outlives a reload

  // The rest comes from the server or the moment, and is never stored.
  choices: null,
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
  isAnimating: false,
  requests: {}, // by name: { status: "waiting", "busy", "compiling" or "failed", error }
};

/** Engines move only while a game `isLive`: from a move of a person, until anyone steps about in it. */
export const gameOf = (tree, isLive, seats) => ({
  tree,
  seats: structuredClone(seats),
  isLive,
  table: null, // for a game on a real toy: { toy, id, size, synced, known, slide }
  isDealt: false,
  tags: {},
  review: null,
  endedAt: null,
  playedOnAt: null,
  done: [], // the people's moves that Undo can take back: { id, isNew }
  undone: [], // for Redo: { tree, done }
});

const listeners = [];
let isNotifying = false;
let isStale = false;

export const subscribe = (listener) => listeners.push(listener);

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
