// What follows from the state, for those who draw it and those who act on it.

import { byId, setSentence } from "./dom.js";
import { emptySeats } from "./state.js";
import { toyFields } from "./toys.js";
import { line, pathTo, plyOf, recordOf } from "./tree.js";

export const toyOf = ({ game, toys }) => toys[game.table.toy];

/** What a request needs beside a record: on a real toy, all else that is known of it. */
export const toyIn = (state) => (state.game.table ? { toy: toyFields(toyOf(state), state.game.table.id) } : {});

/** The fields that name a node's position. On a real toy, that takes the whole game so far. */
export function subjectOf(state, id = state.game.tree.current) {
  const { tree, table } = state.game;
  return { position: table ? recordOf(tree, pathTo(tree, id)) : tree.nodes[id].position, ...toyIn(state) };
}

export const keyOf = (state) => JSON.stringify(subjectOf(state));
export const pictureOptions = ({ settings: { patterns, fortresses, turned }, game }) => ({
  patterns,
  fortresses,
  turned: game.table ? turned : 0,
});

const isOfHere = (answer, state) => Boolean(state.game && answer) && answer.key === keyOf(state);

/** These are null until the server has answered for the current position. */
export const viewOf = (state) => (isOfHere(state.view, state) ? state.view : null);
export const analysisOf = (state) => (isOfHere(state.analysis, state) && wantsAnalysis(state) ? state.analysis : null);

/** It holds only for the line that was reviewed. */
export const reviewOf = ({ game }) => (game?.review?.record === (game && recordOf(game.tree)) ? game?.review : null);

export const strengthOnTurn = (state) =>
  viewOf(state)?.winner === null ? seatsOf(state)[state.view.turn - 1].strength : "";
export const areEnginesAlone = (state) => viewOf(state).alive.every((player) => seatsOf(state)[player - 1].strength);
export const isEnded = ({ game }) => game.endedAt === game.tree.current;
export const isAtEnd = ({ game }) => line(game.tree).at(-1) === game.tree.current;
export const isCapped = (state) => areEnginesAlone(state) && plyOf(state.game.tree) >= state.choices.ply_cap;

const ASK_AGAIN_PLIES = 20; // after Play on, in a stand-off

export function mayBeStandoff(state) {
  const { game } = state;
  if (viewOf(state)?.winner !== null || isEnded(state) || !isAtEnd(state)) return false;
  if (strengthOnTurn(state) && !areEnginesAlone(state)) return false;
  return game.playedOnAt === null || plyOf(game.tree) >= game.playedOnAt + ASK_AGAIN_PLIES;
}

/** The notice, null if it is no stand-off, and undefined if that is not known yet. */
export function standoffOf(state) {
  if (!mayBeStandoff(state)) return null;
  return state.standoff?.record === recordOf(state.game.tree) ? state.standoff.notice : undefined;
}

/** Whether the turn is an engine's that has been let go. A person's click is then no move. */
export const isEnginesTurn = (state) =>
  Boolean(strengthOnTurn(state)) && state.game.isLive && !isEnded(state) && !isCapped(state) && !standoffOf(state);

export const wantsAnalysis = (state) =>
  state.settings.hints && viewOf(state)?.winner === null && !isEnded(state) && !isEnginesTurn(state);

export const allBoards = ({ sets, choices }) => [
  ...sets,
  ...(choices?.boards ?? []).filter(({ board }) => !sets.some((own) => own.board === board)),
];

/** What stands in place of "player 1 to slide" once the players have ended the game. */
export function endingText(state) {
  const sharing = new Intl.ListFormat("en").format(viewOf(state).alive.map((player) => nameOf(state, player)));
  const { ending = "stand-off" } = state.game;
  return `The game ended ${ending === "stand-off" ? "in a stand-off" : `(${ending})`}, shared by ${sharing}.`;
}

export const seatsOf = ({ game }) => game?.seats ?? emptySeats();
export const nameOf = (state, player) => seatsOf(state)[player - 1].name.trim() || `player ${player}`;

/** The server says "player 2". */
export const withNames = (state, text) =>
  (text ?? "").replace(/\b[Pp]layer ([1-4])\b/g, (words, player) => seatsOf(state)[player - 1].name.trim() || words);

export const setWords = (id, state, text) => setSentence(byId(id), text, withNames(state, text));
