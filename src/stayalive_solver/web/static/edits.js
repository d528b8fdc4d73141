// The one history that Undo and Redo walk: of the games in this tab, and of what it has changed in any set.

/** @import { Change, Edit, Game, SetName } from "./types.js" */
import { write } from "./sets.js";
import { leavePosition, state, update } from "./state.js";
import { remove } from "./tree.js";

const MOST_EDITS = 100;

/** @param {Game} game @returns {Edit} */
const snapshotOf = (game) => ({
  gameId: game.id,
  game: JSON.stringify({ ...game, isLive: false, toy: game.toy && { ...game.toy, slide: null } }),
});

/** @param {Edit} edit */
function push(edit) {
  state.edits = { past: [...state.edits.past, edit].slice(-MOST_EDITS), future: [] };
}

/** Call it just before the game changes, or gives way to another. Edits running with one `label` count as one.
 * @param {string} [label] */
export function remember(label) {
  const isRepeat = label && state.edits.past.at(-1)?.label === label && !state.edits.future.length;
  if (state.game && !isRepeat) push({ ...snapshotOf(state.game), label });
}

/** Another tab or phone has changed the game. Undo must not wipe that out, so it now takes back only the last move. */
export function startAfresh() {
  const game = structuredClone(state.game);
  state.edits = { past: state.edits.past.filter(({ gameId }) => gameId !== game.id), future: [] };
  if (game.tree.current === 0 || game.tree.nodes[game.tree.current].children.length) return;
  remove(game.tree, game.tree.current);
  push(snapshotOf(game));
}

/** @param {SetName} set @param {Change[]} changes */
export async function changeEntries(set, changes) {
  const { undo } = await write(set, { changes });
  if (undo.length) update(() => push({ set, changes: undo }));
}

/** Returns the edit that would reverse this one.
 * @param {Edit} edit @returns {Edit} */
function restoreGame(edit) {
  /** @type {Game} */
  const game = JSON.parse(edit.game);
  const reverse = snapshotOf(state.game);
  // Who sits where is no edit, and the set must be told of the change as of any other.
  if (game.id === state.game.id) {
    Object.assign(game, { seats: state.game.seats, toy: state.game.toy && { ...state.game.toy, slide: null } });
  }
  Object.assign(state, { game, reviewing: null });
  leavePosition();
  return reverse;
}

/** @param {"past" | "future"} from @param {"past" | "future"} to */
async function step(from, to) {
  const edit = state.edits[from].at(-1);
  if (!edit || (edit.set && state.writes.waiting)) return;
  /** @param {Edit[]} reverse */
  const move = (reverse) => {
    state.edits = { ...state.edits, [from]: state.edits[from].filter((each) => each !== edit) };
    state.edits[to] = [...state.edits[to], ...reverse];
  };
  if (edit.game) return update(() => move([restoreGame(edit)]));
  try {
    const { undo } = await write(edit.set, { changes: edit.changes });
    update(() => move([{ set: edit.set, changes: undo }]));
  } catch (error) {
    if (error.isRefusal) update(() => move([])); // It could never succeed, and would bar the way to older edits.
    throw error;
  }
}

export const undo = () => step("past", "future");
export const redo = () => step("future", "past");
