// What a person can do. Each is a change of the state.

import { isAtEnd, isEnded, isEnginesTurn, nameOf, reviewOf, seatsOf, strengthOnTurn, viewOf } from "./queries.js";
import { readRecord } from "./record.js";
import { state, update } from "./state.js";
import { keepForUndo } from "./storage.js";
import { addToy, keptToys, newId, sizeOf } from "./toys.js";
import * as trees from "./tree.js";

export const tell = (text, isNews = false) => update(() => (state.message = { text, isNews }));

/** Whatever belonged to the position that is being left. */
export function leavePosition() {
  Object.assign(state, { move: null, round: 0, keepsThinking: false, pointed: null, previewed: null, message: null });
}

function changeGame(change) {
  if (!state.game) return;
  update(() => {
    change(state.game.tree);
    state.game.isLive = false;
    if (state.game.table) state.game.table.slide = null;
    leavePosition();
  });
}

export function show(game) {
  keepForUndo();
  update(() => {
    Object.assign(state, { game, reviewing: null });
    leavePosition();
  });
}

/** A blind record belongs to the toy that has that game, or a longer or shorter one. Otherwise it brings its own. */
function tableFor({ start, moves, toy }) {
  const bare = (texts) => texts.map((text) => `${text.split(":")[0]} `).join("");
  for (const { id, entries } of keptToys()) {
    const isSame = (entry) =>
      entry.start === start && (bare(entry.moves).startsWith(bare(moves)) || bare(moves).startsWith(bare(entry.moves)));
    const entry = entries.findLast((each) => each.movers && isSame(each));
    if (entry)
      return {
        toy: id,
        id: entry.id,
        synced: entry.moves.length >= moves.length ? JSON.stringify([start, moves]) : null,
      };
  }
  return { toy: addToy({ ...toy, name: "imported set" }) };
}

/** A record that names no players gets those of the game that is here. `table` names a blind game's toy. */
export function begin(answer, { isLive = false, isDealt = false, table, ...place } = {}) {
  const game = readRecord(answer, { isLive, ...place, choices: state.choices, seats: seatsOf(state) });
  if (answer.toy) game.table = { id: newId(), size: sizeOf(answer.toy), ...(table ?? tableFor(answer)) };
  show({ ...game, isDealt });
}

/** On a real toy, any move can be taken back, and so can a slide that is being entered. */
export function lastToUndo({ game }) {
  const isLast = game?.table && game.tree.current !== 0 && isAtEnd({ game });
  return isLast ? { id: game.tree.current, isNew: true } : game?.done.at(-1);
}

/** It takes back a person's last move, with the engines' replies. With no such move, it brings back the last game. */
export function undo() {
  if (state.game?.table?.slide) return changeGame(() => {});
  const last = lastToUndo(state);
  if (!last) return history.back();
  changeGame((tree) => {
    state.game.undone.push({ tree: structuredClone(tree), done: last });
    state.game.done = state.game.done.filter(({ id }) => id !== last.id);
    const hasNotes = trees.below(tree, last.id).some((id) => tree.nodes[id].comment);
    if (last.isNew && !hasNotes) trees.remove(tree, last.id);
    else tree.current = tree.nodes[last.id].parent;
  });
}

export function redo() {
  if (!state.game?.undone.length) return history.forward();
  changeGame(({ nodes }) => {
    const { tree, done } = state.game.undone.pop();
    for (const [id, node] of Object.entries(tree.nodes)) node.comment = (nodes[id] ?? node).comment;
    state.game.tree = tree;
    state.game.done.push(done);
  });
}

export const setComment = (comment) => update(() => (trees.here(state.game.tree).comment = comment || undefined));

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

/** Why a person may not move now, if so. Before the end of the line, any move may be tried as a variation. */
function refusal() {
  const name = nameOf(state, state.view.turn);
  if (isEnded(state)) return "The game has been ended. Play on takes it up again.";
  if (state.game.table && !isEnginesTurn(state)) return; // A person can always say what happened on the toy.
  if (isEnginesTurn(state)) return `It is the turn of ${name}, who is thinking.`;
  if (strengthOnTurn(state) && isAtEnd(state))
    return `It is the turn of ${name}, an engine: let it move, or take its seat.`;
}

/** The server then says what the move leads to, or which rule forbids it. */
export function play(move) {
  if (!viewOf(state)) return;
  if (state.game.table?.slide?.corrects) return tell("Confirm or cancel the correction first.", true);
  if (refusal()) tell(refusal(), true);
  else update(() => (state.move = { text: move, at: performance.now() }));
}

let isTouching = false;
addEventListener("pointerdown", (event) => (isTouching = event.pointerType === "touch"), true);
addEventListener("keydown", () => (isTouching = false), true);

/** A finger cannot point, so its first tap only shows the move. A double click plays one move, and not two. */
export function choose(move, event) {
  const isFirstTap =
    isTouching && !state.game?.table && state.previewed !== move && viewOf(state)?.legal.includes(move) && !refusal();
  if (isFirstTap) preview(move);
  else if (isTouching || !(event?.detail > 1)) play(move);
}

export const preview = (move) => update(() => Object.assign(state, { previewed: move, message: null }));
export const point = (move) => state.pointed === (move ?? null) || update(() => (state.pointed = move ?? null));
export const setLive = (isLive) => update(() => (state.game.isLive = isLive));
export const setSetting = (name, value) => update(() => (state.settings[name] = value));
export const nameSeat = (seat, name) => update(() => (state.game.seats[seat].name = name));

/** An engine that is given the seat on turn waits to be let go, since a list can be passed through by its keys. */
export function giveSeat(seat, strength) {
  update(() => {
    Object.assign(state.game.seats[seat], { strength, engine: undefined });
    if (state.game && (viewOf(state)?.turn ?? seat + 1) === seat + 1) state.game.isLive = false;
  });
}

export const endGame = () =>
  update(() => Object.assign(state.game, { endedAt: state.game.tree.current, ending: "stand-off" }));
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
  update(() => (state.reviewing = { record: trees.recordOf(state.game.tree), unsettled, at: performance.now() }));
}
