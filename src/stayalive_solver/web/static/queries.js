// What follows from the state, for those who draw it and those who act on it.

/** @import { State } from "./types.js" */
import { byId, setSentence } from "./dom.js";
import { keyOfLine, lineOf, placeOf } from "./games.js";
import { describedFor } from "./sets.js";
import { emptySeats } from "./state.js";
import { line, mainLine, moveText, pathTo, plyOf } from "./tree.js";

/** @param {State} state */
export const isBlind = ({ game }) => Boolean(game.toy || game.secret);

/** The fields that name a node's position and the move to it. In a blind game, that takes the whole game so far.
 * @param {State} state @param {number} [id] */
export function subjectOf(state, id = state.game.tree.current) {
  const { tree } = state.game;
  const { parent } = tree.nodes[id];
  if (!isBlind(state)) return { start: tree.nodes[parent ?? id].position, moves: id ? [moveText(tree.nodes[id])] : [] };
  const { start, moves } = lineOf(tree, pathTo(tree, id));
  return { start, moves, ...placeOf(state.game) };
}

/** The same for the whole of the current line.
 * @param {State} state */
export function wholeLineOf({ game }) {
  const { start, moves } = lineOf(game.tree);
  return { start, moves, ...placeOf(game) };
}

/** @param {State} state */
export const recordKeyOf = ({ game }) => keyOfLine(lineOf(game.tree));

/** @param {State} state */
export const isSynced = ({ game }) =>
  !game.toy || game.toy.synced === keyOfLine(lineOf(game.tree, mainLine(game.tree)));

/** On a real toy, a position's answers also rest on the set's other entries.
 * @param {State} state */
export function keyOf(state) {
  const others = describedFor(state, "toy")?.entries.filter(({ id }) => id !== state.game.toy.id) ?? [];
  return JSON.stringify([subjectOf(state), others.map(({ stamp }) => stamp).join("")]);
}

/** @param {State} state */
export const pictureOptions = ({ settings: { patterns, fortresses, turned }, game }) => ({
  patterns,
  fortresses,
  turned: game.toy ? turned : 0,
});

/** @param {{ key: string }} answer @param {State} state */
const isOfHere = (answer, state) => Boolean(state.game && answer) && answer.key === keyOf(state);

/** These are null until the server has answered for the current position.
 * @param {State} state */
export const viewOf = (state) => (isOfHere(state.view, state) ? state.view : null);
/** @param {State} state */
export const analysisOf = (state) => (isOfHere(state.analysis, state) && wantsAnalysis(state) ? state.analysis : null);

/** It holds only for the line that was reviewed.
 * @param {State} state */
export const reviewOf = (state) => (state.game?.review?.record === recordKeyOf(state) ? state.game.review : null);

/** @param {State} state */
export const strengthOnTurn = (state) =>
  viewOf(state)?.winner === null ? seatsOf(state)[state.view.turn - 1].strength : "";
/** @param {State} state */
export const areEnginesAlone = (state) => viewOf(state).alive.every((player) => seatsOf(state)[player - 1].strength);
/** @param {State} state */
export const isEnded = ({ game }) => game.endedAt === game.tree.current;
/** @param {State} state */
export const isAtEnd = ({ game }) => line(game.tree).at(-1) === game.tree.current;
/** @param {State} state */
export const isCapped = (state) => areEnginesAlone(state) && plyOf(state.game.tree) >= state.choices.ply_cap;

const ASK_AGAIN_PLIES = 20; // after Play on, in a stand-off

/** @param {State} state */
export function mayBeStandoff(state) {
  const { game } = state;
  if (viewOf(state)?.winner !== null || isEnded(state) || !isAtEnd(state)) return false;
  if (strengthOnTurn(state) && !areEnginesAlone(state)) return false;
  return game.playedOnAt === null || plyOf(game.tree) >= game.playedOnAt + ASK_AGAIN_PLIES;
}

/** The notice, null if it is no stand-off, and undefined if that is not known yet.
 * @param {State} state */
export function standoffOf(state) {
  if (!mayBeStandoff(state)) return null;
  return state.standoff?.record === recordKeyOf(state) ? state.standoff.notice : undefined;
}

/** Whether the turn is an engine's that has been let go. A person's click is then no move.
 * @param {State} state */
export const isEnginesTurn = (state) =>
  Boolean(strengthOnTurn(state)) && state.game.isLive && !isEnded(state) && !isCapped(state) && !standoffOf(state);

/** @param {State} state */
export const wantsAnalysis = (state) =>
  state.settings.hints && viewOf(state)?.winner === null && !isEnded(state) && !isEnginesTurn(state);

/** The boards for a game on the screen. A person's own set is among them once it is confirmed.
 * @param {State} state */
export function allBoards({ sets, choices }) {
  const own = sets.filter((set) => set.board && !set.is_removed);
  return [...own, ...(choices?.boards ?? []).filter(({ board }) => !own.some((set) => set.board === board))];
}

/** What stands in place of "player 1 to slide" once the players have ended the game.
 * @param {State} state */
export function endingText(state) {
  const sharing = new Intl.ListFormat("en").format(viewOf(state).alive.map((player) => nameOf(state, player)));
  const { ending = "stand-off" } = state.game;
  return `The game ended ${ending === "stand-off" ? "in a stand-off" : `(${ending})`}, shared by ${sharing}.`;
}

/** @param {State} state */
export const seatsOf = ({ game }) => game?.seats ?? emptySeats();
/** @param {State} state @param {number} player */
export const nameOf = (state, player) => seatsOf(state)[player - 1].name.trim() || `player ${player}`;

/** The server says "player 2".
 * @param {State} state @param {string} text */
export const withNames = (state, text) =>
  (text ?? "").replace(/\b[Pp]layer ([1-4])\b/g, (words, player) => seatsOf(state)[player - 1].name.trim() || words);

/** @param {string} id @param {State} state @param {string} text */
export const setWords = (id, state, text) => setSentence(byId(id), text, withNames(state, text));
