// What is special to a game on a real toy: entering what a slide shows, and mending a slip.
//
// The set's entry holds the game's main line, and every tab or phone that shows the game follows that entry.

/** @import { Correction, Line, State, Suspect } from "./types.js" */
import { play, tell } from "./actions.js";
import { ask } from "./api.js";
import { changeEntries, remember, startAfresh } from "./edits.js";
import { keyOfLine, lineOf, readGame, setOf, wholeGame } from "./games.js";
import { analysisOf, isSynced, subjectOf } from "./queries.js";
import { want } from "./requests.js";
import { describedFor, isOnLine, isUpToDate, write } from "./sets.js";
import { leavePosition, state, update } from "./state.js";
import { here, mainLine, plyOf, setMainLine } from "./tree.js";

/** @type {object | null} The write that is under way. No other begins until it has ended. */
let sending = null;

/** @param {State} state */
function sendLine({ game }) {
  const toy = game?.toy;
  const line = toy && !isSynced(state) && lineOf(game.tree, mainLine(game.tree));
  const change = sending ?? (line && { id: toy.id, was: toy.stamp, start: line.start, moves: line.moves });
  want("sync", change, async () => {
    sending = change;
    try {
      const [{ id, stamp }] = (await write(setOf(toy), { changes: [change] })).places;
      // Undo may have put a copy of the game in its place meanwhile.
      const tables = [toy, ...(state.game.id === game.id ? [state.game.toy] : [])];
      for (const each of tables) Object.assign(each, { id, stamp, synced: keyOfLine(line) });
      if (id !== change.id) tell("This game was also changed elsewhere, so your set now keeps both versions.", true);
    } finally {
      sending = null;
    }
  });
}

/** @param {Line} line */
function follow(line) {
  const { tree, toy } = state.game;
  const isNews = keyOfLine(line) !== toy.synced;
  Object.assign(toy, { stamp: line.stamp, synced: keyOfLine(line) });
  if (!isNews) return;
  setMainLine(tree, line);
  toy.slide = null;
  leavePosition();
  startAfresh();
}

/** @param {State} state */
export function syncToy(state) {
  if (state.game?.toy && isSynced(state) && isUpToDate(state, "toy")) {
    const stored = describedFor(state, "toy").game;
    if (!stored) update(({ game }) => Object.assign(game.toy, { stamp: null, synced: null }));
    else if (stored.stamp !== state.game.toy.stamp) update(() => follow(stored));
  }
  sendLine(state);
}

/** Whatever was entered after it is kept, and the game is left at its end.
 * @param {Correction} correction */
export async function correct(correction) {
  const asked = wholeGame(state.game);
  const mended = readGame(await ask("correct", { ...asked, correction }), {});
  if (JSON.stringify(asked) !== JSON.stringify(wholeGame(state.game)))
    throw new Error("the game has changed: try again");
  update(({ game }) => {
    remember();
    Object.assign(game, { tree: mended.tree, endedAt: mended.endedAt, isLive: false });
    game.toy.slide = null;
    leavePosition();
  });
  tell("Mended. All that came after is kept, and Undo takes the mend back.", true);
}

/** @param {Suspect} suspect */
export async function mend({ change, correction }) {
  const { toy } = state.game;
  if (!isUpToDate(state, "toy") || !isSynced(state)) return;
  if (change.id === toy.id) return correct(correction);
  await changeEntries(setOf(toy), [change]);
  tell("Mended. Undo takes the mend back.", true);
}

/** @param {string} cell @param {string} move */
const placeOnLine = (cell, move) => Number(move[0] === "r" ? cell[3] : cell[1]) - 1;

/** A tap on a cell of the slide's line turns it round. For a placement that is being corrected, it is the true cell.
 * @param {string} cell */
export function tapCell(cell) {
  const { tree, toy } = state.game;
  const { slide } = toy;
  if (!slide.shows) return correct({ number: plyOf(tree), move: cell });
  if (!isOnLine(cell, slide.move)) return tell(`Only the cells over ${slide.move.slice(0, 2)} have changed.`, true);
  const at = placeOnLine(cell, slide.move);
  const isOpen = (slide.shows[at] === "?" ? slide.expected[at] : slide.shows[at]) === "o";
  update(() => {
    slide.shows[at] = isOpen ? "." : "o";
    state.message = null;
  });
}

export const cancelSlide = () =>
  update(({ game }) => {
    game.toy.slide = null;
    game.isLive = false;
  });

/** A framed cell that was not tapped is closed. A known one that was passed over is no answer. */
export function confirmSlide() {
  const { move, shows, expected, corrects } = state.game.toy.slide;
  const answers = shows.map((mark, at) => (mark !== "?" ? mark : expected[at] === "?" ? "." : "_")).join("");
  if (corrects) return correct({ number: plyOf(state.game.tree), move, shows: answers });
  update(() => (state.move = { text: `${move}:${answers}`, at: performance.now() }));
}

export const takeAdvice = () => analysisOf(state)?.values[0] && play(analysisOf(state).values[0].move);

/** Open the current move again, or put another handle in its place. Nothing changes until that is confirmed.
 * @param {string} move */
export async function correctMove(move = here(state.game.tree).move) {
  const { tree, toy } = state.game;
  const node = here(tree);
  if (!mainLine(tree).includes(tree.current)) return tell("This is a variation. Make it the main line first.", true);
  if (!node.shows) return update(() => (toy.slide = { move: node.move, corrects: true }));
  const fields = { ...subjectOf(state, node.parent), move };
  const { expected } = (await ask("view", fields)).asks;
  const isSameLine = move.slice(0, 2) === node.move.slice(0, 2);
  const shows = isSameLine ? [...node.shows.replaceAll("_", "?")] : [...expected].fill("?");
  if (here(state.game.tree) === node) update(() => (toy.slide = { move, expected, shows, corrects: true }));
}
