// What follows from the state, for those who draw it and those who act on it.

import { emptySeats } from "./state.js";
import { here, line, plyOf, recordOf } from "./tree.js";

const isOfHere = (answer, { game }) => Boolean(game) && answer?.position === here(game.tree).position;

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
