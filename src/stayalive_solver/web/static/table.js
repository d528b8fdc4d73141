// What is special to a game on a real toy: entering what a slide shows, and mending a slip.
//
// The toy's entry holds the game's main line, and every tab that shows the game follows that entry.

import { leavePosition, play, tell } from "./actions.js";
import { ask } from "./api.js";
import { analysisOf, toyOf } from "./queries.js";
import { state, update } from "./state.js";
import { addToy, blankToy, isOnLine, newId, putEntry, toyFields } from "./toys.js";
import { here, mainLine, moveText, plyOf, setMainLine } from "./tree.js";

function lineOf(tree) {
  const nodes = mainLine(tree).map((id) => tree.nodes[id]);
  return {
    start: nodes[0].position,
    moves: nodes.slice(1).map(moveText),
    movers: nodes.slice(1).map((node) => node.mover),
  };
}

const textOf = ({ start, moves }) => JSON.stringify([start, moves]);
export const recordIn = ({ start, moves }) => (moves.length ? `${start} moves ${moves.join(" ")}` : start);

function adopt(game, line) {
  setMainLine(game.tree, line);
  Object.assign(game, { done: [], undone: [] });
  game.table.slide = null;
  leavePosition();
}

/** `synced` is the line as this tab last wrote or read it, which tells who has changed it since. */
export function syncTable({ game }) {
  if (!game?.table) return;
  const { table } = game;
  if (!state.toys[table.toy]) addToy(blankToy(...table.size), table.toy);
  const [own, stored] = [lineOf(game.tree), toyOf(state).entries.find(({ id }) => id === table.id)];
  if (stored && textOf(own) === table.synced) {
    if (textOf(stored) !== table.synced) adopt(game, stored);
  } else {
    const isChangedElsewhere = stored && table.synced && ![table.synced, textOf(own)].includes(textOf(stored));
    if (isChangedElsewhere) table.id = newId();
    putEntry(table.toy, { id: table.id, ...own });
  }
  table.synced = textOf(lineOf(game.tree));
}

const placeOnLine = (cell, move) => (move[0] === "r" ? cell[3] : cell[1]) - 1;

/** A tap on a cell of the slide's line turns it round. */
export function tapCell(cell) {
  const { slide } = state.game.table;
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
    game.table.slide = null;
    game.isLive = false;
  });

/** A framed cell that was not tapped is closed. A known one that was passed over is no answer. */
export function confirmSlide() {
  const { move, shows, expected, corrects } = state.game.table.slide;
  const answers = shows.map((mark, at) => (mark !== "?" ? mark : expected[at] === "?" ? "." : "_")).join("");
  if (corrects) return mend({ entry: null, number: plyOf(state.game.tree), shows: answers });
  update(() => (state.move = { text: `${move}:${answers}`, at: performance.now() }));
}

export const takeAdvice = () => analysisOf(state)?.values[0] && play(analysisOf(state).values[0].move);

/** Open the current slide's answers again. Nothing changes until they are confirmed. */
export function correctSlide() {
  const { move, shows } = here(state.game.tree);
  const expected = shows.replace(/[^_]/g, "?").replaceAll("_", ".");
  update(({ game }) => (game.table.slide = { move, expected, shows: [...shows.replaceAll("_", "?")], corrects: true }));
}

/** Mend one of a toy's entries. It changes nothing if the entry has changed meanwhile. */
export async function mendEntry(toyId, entryId, { number, shows }) {
  const entryNow = () => state.toys[toyId].entries.find(({ id }) => id === entryId);
  const entry = structuredClone(entryNow());
  const mended = entry.look
    ? { look: `${entry.look.split(" ")[0]} ${shows}` }
    : await ask("mend", { toy: toyFields(state.toys[toyId], entryId), record: recordIn(entry), number, shows });
  if (JSON.stringify(entryNow()) === JSON.stringify(entry)) update(() => putEntry(toyId, { id: entryId, ...mended }));
}

export async function mend(suspect) {
  const { table, tree } = state.game;
  const entryId = suspect.entry === null ? table.id : toyFields(toyOf(state), table.id).entries[suspect.entry].id;
  const isOnMainLine = suspect.entry !== null || mainLine(tree).includes(tree.current);
  if (!isOnMainLine) return tell("This is a variation. Make it the main line first.", true);
  try {
    await mendEntry(table.toy, entryId, suspect);
    update(() => (table.slide = null));
    tell("Mended. All that came after is kept.", true);
  } catch (error) {
    tell(error.message);
  }
}
