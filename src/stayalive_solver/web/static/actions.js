// What a person can do. Each is a change of the state.

import { isEnginesTurn, nameOf, reviewOf, viewOf } from "./queries.js";
import { gameOf, state, update } from "./state.js";
import { keepForUndo } from "./storage.js";
import * as trees from "./tree.js";

export const tell = (text, isNews = false) => update(() => (state.message = { text, isNews }));

/** Whatever belonged to the position that is being left. */
export function leavePosition() {
  Object.assign(state, { move: null, round: 0, keepsThinking: false, pointed: null, message: null });
}

function changeGame(change) {
  if (!state.game) return;
  update(() => {
    change(state.game.tree);
    state.game.isLive = false;
    leavePosition();
  });
}

export function begin(answer, { isLive = false, ply } = {}) {
  keepForUndo();
  update(() => {
    state.game = gameOf(trees.treeOf(answer, ply), isLive);
    state.reviewing = null;
    leavePosition();
  });
}

export const goTo = (id) => changeGame((tree) => (tree.current = id));
export const goToPly = (ply) => changeGame((tree) => trees.goToPly(tree, ply));
export const step = (plies) => changeGame((tree) => trees.goToPly(tree, trees.plyOf(tree) + plies));

export function promote() {
  keepForUndo();
  changeGame(trees.promote);
}

/** The whole variation that the current move is in. In the main line, that move and all after it. */
export function deleteMoves() {
  keepForUndo();
  changeGame((tree) => trees.remove(tree, trees.variationOf(tree) ?? tree.current));
}

/** The server then says what the move leads to, or which rule forbids it. */
export function play(move) {
  if (!viewOf(state)) return;
  if (isEnginesTurn(state)) tell(`It is the turn of ${nameOf(state, state.view.turn)}, who is thinking.`, true);
  else update(() => (state.move = { text: move, at: performance.now() }));
}

export const point = (move) => state.pointed === (move ?? null) || update(() => (state.pointed = move ?? null));
export const setLive = (isLive) => update(() => (state.game.isLive = isLive));
export const setSetting = (name, value) => update(() => (state.settings[name] = value));
export const nameSeat = (seat, name) => update(() => (state.seats[seat].name = name));

/** An engine that is given the seat on turn waits to be let go, since a list can be passed through by its keys. */
export function giveSeat(seat, strength) {
  update(() => {
    state.seats[seat].strength = strength;
    if (state.game && (viewOf(state)?.turn ?? seat + 1) === seat + 1) state.game.isLive = false;
  });
}

export const endGame = () => update(() => (state.game.endedAt = state.game.tree.current));
export const playOn = () =>
  update(() => Object.assign(state.game, { playedOnAt: trees.plyOf(state.game.tree), isLive: true }));

export function thinkLonger() {
  update(() => (state.keepsThinking = !state.keepsThinking));
}

/** A second time, it goes on with the moves that were not settled. */
export function review() {
  const unsettled = reviewOf(state)?.unsettled.length || undefined;
  update(() => (state.reviewing = { record: trees.recordOf(state.game.tree), unsettled, at: performance.now() }));
}
