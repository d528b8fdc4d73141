// What "At the table" keeps of each real set, and the changes that a person makes to it.
//
// A set holds the looks from before its present game. The game's own are worked out from its moves, so taking a
// move back also takes back what it showed.

import { cellName } from "./at-table-grid.js";

export const blankSet = (height, width, { name = "my set", marbles = 4 } = {}) => ({
  name,
  marbles,
  rows: Array(height).fill("?".repeat(width + 2)),
  columns: Array(width).fill("?".repeat(height + 2)),
  looks: [],
});

/** With no notches, the server chooses those that would tell the most. `marks` are the cells that were tapped. */
export const blankDraft = (notches = null) => ({ notches, marks: {} });

/** `game` is { start, moves }. `earlier` is the set and the game that New game put away. */
export const entryOf = (set) => ({ set, game: null, earlier: null, look: blankDraft(), setup: blankDraft() });

export const entry = ({ toy }) => toy.entries[toy.at];

/** Release 0.2.1 kept nine looks with all rows at one notch and all columns at one, and those of a second set. */
export function fromNineLooks(stored) {
  return [stored, stored?.before]
    .filter((old) => old?.holes.some((cells) => cells.length))
    .map(({ rows, columns, holes, visited, step, board, ...about }) => {
      const notches = (at) => `${String(1 + Math.floor(at / 3)).repeat(rows)}/${String(1 + (at % 3)).repeat(columns)}`;
      const grid = (at) => gridText(rows, columns, (name) => (holes[at].includes(name) ? "o" : "."));
      const finished = visited.filter((at) => board || at !== step);
      const set = { ...blankSet(rows, columns, about), looks: finished.map((at) => `${notches(at)} ${grid(at)}`) };
      const marks = Object.fromEntries(holes[step].map((name) => [name, "o"]));
      return { ...entryOf(set), look: board ? blankDraft() : { notches: notches(step), marks } };
    });
}

function gridText(height, width, markOf) {
  const line = (_, row) => Array.from({ length: width }, (_, at) => markOf(cellName(row, at), row, at)).join("");
  return Array.from({ length: height }, line).join("/");
}

/** What a draft shows: the taps, over what the server knows. A cell that is neither is closed. */
export const gridOf = ({ marks }, { grid }) =>
  gridText(grid.length, grid[0].length, (name, row, at) => marks[name] ?? grid[row][at]).replaceAll("?", ".");

/** Pull a strip one notch towards a handle. The holes that were tapped on its line no longer hold. */
export function pull(draft, notches, move, cells) {
  const layers = notches.split("/").map((layer) => [...layer].map(Number));
  layers["rc".indexOf(move[0])][move[1] - 1] += move[2] === "+" ? 1 : -1;
  draft.notches = layers.map((layer) => layer.join("")).join("/");
  for (const name of cells) if (!/\d/.test(draft.marks[name])) delete draft.marks[name];
}

/** The text of the blind game that a draft starts. */
export function startOf({ set, setup }, shown, { players, turn, isPlacing, last }) {
  const grid = gridOf(setup, shown);
  const seats = Array.from({ length: players }, (_, seat) => seat + 1);
  const hand = seats.map((player) => (isPlacing ? set.marbles - (grid.split(player).length - 1) : 0));
  const mover = isPlacing ? 1 + hand.indexOf(Math.max(...hand)) : turn;
  const lastMoves = seats.map((player) => (last && !isPlacing && 1 + (player % players) === mover ? last : "-"));
  return `board unknown ${grid} ${shown.notches} ${mover} ${lastMoves} ${hand}`;
}
