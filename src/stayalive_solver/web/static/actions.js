// What a person can do. Each is a change of the state.

/** @import { Game, Loaded, Tree } from "./types.js" */
import * as edits from "./edits.js";
import { readGame } from "./games.js";
import * as queries from "./queries.js";
import { leavePosition, state, update } from "./state.js";
import * as trees from "./tree.js";

const { isAtEnd, isEnded, isEnginesTurn, nameOf, reviewOf, strengthOnTurn, viewOf } = queries;

/** @param {string} text @param {boolean} [isNews] */
export const tell = (text, isNews = false) => update(() => (state.message = { text, isNews }));

/** An action whose failure is told to the person.
 * @param {() => unknown} action */
export const reporting = (action) => async () => {
  try {
    await action();
  } catch (error) {
    tell(error.message);
  }
};

/** @param {(tree: Tree) => unknown} change */
function changeGame(change) {
  if (!state.game) return;
  update(() => {
    change(state.game.tree);
    state.game.isLive = false;
    if (state.game.toy) state.game.toy.slide = null;
    leavePosition();
  });
}

/** @param {Game} game */
export function show(game) {
  update(() => {
    edits.remember();
    Object.assign(state, { game, reviewing: null });
    leavePosition();
  });
}

/** Without `seats`, the game has the players that its record names.
 * @param {Loaded} loaded @param {Parameters<typeof readGame>[1] & { isDealt?: boolean }} options */
export function begin(loaded, { isDealt = false, ...options } = {}) {
  show({ ...readGame(loaded, options), isDealt });
}

/** A slide that is still being entered is the first thing to go. */
export const undo = () => (state.game?.toy?.slide ? changeGame(() => {}) : edits.undo());

/** @param {string} comment */
export function setComment(comment) {
  update(({ game }) => {
    edits.remember(`note ${game.id} ${game.tree.current}`);
    trees.here(game.tree).comment = comment || undefined;
  });
}

/** @param {number} id */
export const goTo = (id) => changeGame((tree) => (tree.current = id));
/** @param {number} ply */
export const goToPly = (ply) => changeGame((tree) => trees.goToPly(tree, ply));
/** @param {number} plies */
export const step = (plies) => changeGame((tree) => trees.goToPly(tree, trees.plyOf(tree) + plies));

export function promote() {
  edits.remember();
  changeGame(trees.promote);
}

/** The whole variation that the current move is in. In the main line, that move and all after it. */
export function deleteMoves() {
  edits.remember();
  changeGame((tree) => trees.remove(tree, trees.variationOf(tree) ?? tree.current));
}

/** Why a person may not move now, if so. Before the end of the line, any move may be tried as a variation. */
function refusal() {
  const name = nameOf(state, state.view.turn);
  if (isEnded(state)) return "The game has been ended. Play on takes it up again.";
  if (state.game.toy && state.game.tree.current !== trees.mainLine(state.game.tree).at(-1))
    return "This is an earlier move. Go back to the end to enter the next one, or correct this one.";
  if (state.game.toy && !isEnginesTurn(state)) return; // A person can always say what happened on the toy.
  if (isEnginesTurn(state)) return `It is the turn of ${name}, who is thinking.`;
  if (strengthOnTurn(state) && isAtEnd(state))
    return `It is the turn of ${name}, an engine: let it move, or take its seat.`;
}

/** The server then says what the move leads to, or which rule forbids it.
 * @param {string} move */
export function play(move) {
  if (!viewOf(state)) return;
  if (state.game.toy?.slide?.corrects) return tell("Confirm or cancel the correction first.", true);
  if (refusal()) tell(refusal(), true);
  else update(() => (state.move = { text: move, at: performance.now() }));
}

let isTouching = false;
addEventListener("pointerdown", (event) => (isTouching = event.pointerType === "touch"), true);
addEventListener("keydown", () => (isTouching = false), true);

/** A finger cannot point, so its first tap only shows the move. A double click plays one move, and not two.
 * @param {string} move @param {MouseEvent} [event] */
export function choose(move, event = undefined) {
  const isFirstTap =
    isTouching && !state.game?.toy && state.previewed !== move && viewOf(state)?.legal.includes(move) && !refusal();
  if (isFirstTap) preview(move);
  else if (isTouching || !(event?.detail > 1)) play(move);
}

/** @param {string} move */
export const preview = (move) => update(() => Object.assign(state, { previewed: move, message: null }));
/** @param {string} [move] */
export const point = (move) => state.pointed === (move ?? null) || update(() => (state.pointed = move ?? null));
/** @param {boolean} isLive */
export const setLive = (isLive) => update(() => (state.game.isLive = isLive));
/** @param {string} name @param {boolean | number} value */
export const setSetting = (name, value) => update(() => (state.settings[name] = value));
/** @param {number} seat @param {string} name */
export const nameSeat = (seat, name) => update(() => (state.game.seats[seat].name = name));

/** An engine that is given the seat on turn waits to be let go, since a list can be passed through by its keys.
 * @param {number} seat @param {string} strength */
export function giveSeat(seat, strength) {
  update(() => {
    Object.assign(state.game.seats[seat], { strength, engine: undefined });
    if (state.game && (viewOf(state)?.turn ?? seat + 1) === seat + 1) state.game.isLive = false;
  });
}

export const endGame = () =>
  update(() => {
    edits.remember();
    Object.assign(state.game, { endedAt: state.game.tree.current, ending: "stand-off" });
  });
export const playOn = () =>
  update(() => {
    Object.assign(state.game, { playedOnAt: trees.plyOf(state.game.tree), endedAt: null, isLive: true });
    state.message = null;
  });

export function thinkLonger() {
  update(() => (state.keepsThinking = !state.keepsThinking));
}

/** A second time, it goes on with the moves that were not settled. */
export function review() {
  const unsettled = reviewOf(state)?.unsettled.length || undefined;
  update(() => (state.reviewing = { record: queries.recordKeyOf(state), unsettled, at: performance.now() }));
}
