// Finds the game to show when the page opens, or when the browser goes back or forward.

import { begin, leavePosition, tell } from "./actions.js";
import { readLink } from "./record.js";
import { want } from "./requests.js";
import { state, update } from "./state.js";
import { currentEntry, lastGame } from "./storage.js";

let opening = null;

async function open(ask, { link }) {
  const choices = state.choices ?? (await ask("choices"));
  update(() => (state.choices = choices));
  let problem;
  try {
    if (link) begin(await ask("load", { record: link.record, takes_blind: true }), link.place);
  } catch (error) {
    if (!error.isRefusal) throw error;
    problem = `the link cannot be read: ${error.message}`;
  }
  if (!state.game) {
    const [{ board, marbles }, rules] = [choices.boards[0], choices.rules[0]];
    begin(await ask("new", { board, marbles, rules, players: 2 }));
  }
  if (problem) tell(problem);
}

export const wantOpening = () => want("opening", opening, (ask) => open(ask, opening));

/** A link is loaded on top of the game that was there, so that Undo brings that back. */
export function arrive({ isReload = false } = {}) {
  const entry = currentEntry();
  opening = { link: entry ? null : readLink(location.hash), at: performance.now() };
  update(() => {
    const game = entry?.game ?? state.game ?? lastGame();
    const at = entry?.at ?? (state.game ? state.steps.at + 1 : 0);
    // To go back within one game on a toy is to change it, and the toy's entry must follow.
    if (game?.table && entry && game.table.id === state.game?.table?.id) game.table.synced = null;
    state.steps = { at, last: entry ? Math.max(at, state.steps.last) : at };
    state.game = game ? { ...game, isLive: game.isLive && isReload && Boolean(entry) } : null;
    state.reviewing = null;
    leavePosition();
  });
}
