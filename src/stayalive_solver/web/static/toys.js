// Keeps a person's own sets, which the code calls toys, in the browser's local storage.
//
// A toy has a name, its marbles, its given slots, and `entries`: the looks and the games, oldest first.
// Each change reads the stored toy afresh and writes it back, so no tab can overwrite what another has added.

import { state } from "./state.js";
import { storeByName, storedByName, storedNames } from "./storage.js";

const PREFIX = "toys.";

export const newId = () => `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 10)}`;
export const cellName = (row, column) => `r${row + 1}c${column + 1}`;
export const sizeOf = (toy) => [toy.rows.length, toy.columns.length];

export const blankToy = (height, width) => ({
  name: "my set",
  marbles: Math.max(1, Math.min(Math.min(height, width) >= 7 ? 5 : 4, Math.floor((height * width) / 4))),
  rows: Array(height).fill("?".repeat(width + 2)),
  columns: Array(width).fill("?".repeat(height + 2)),
  entries: [],
});

export const gridText = ([height, width], markOf) =>
  Array.from({ length: height }, (_, row) =>
    Array.from({ length: width }, (_, column) => markOf(cellName(row, column))).join(""),
  ).join("/");

/** A look's marks, by the name of their cell. */
export const marksOf = (grid) =>
  Object.fromEntries(grid.split("/").flatMap((line, row) => [...line].map((mark, at) => [cellName(row, at), mark])));

/** The notches after a handle is pulled. At its end, a slider stays. */
export function pulled(notches, move) {
  const layers = notches.split("/").map((layer) => [...layer].map(Number));
  const layer = layers["rc".indexOf(move[0])];
  layer[move[1] - 1] = Math.max(1, Math.min(3, layer[move[1] - 1] + (move[2] === "+" ? 1 : -1)));
  return layers.map((each) => each.join("")).join("/");
}

export const isOnLine = (cell, move) => (move[0] === "r" ? cell[1] : cell[3]) === move[1];

/** A removed toy stays stored, so that it can be brought back and its games still open. */
export const keptToys = () => Object.values(state.toys).filter((toy) => !toy.isRemoved);

export function refreshToys() {
  for (const name of storedNames()
    .filter((each) => each.startsWith(PREFIX))
    .sort()) {
    const toy = storedByName(name);
    if (Array.isArray(toy?.entries)) state.toys[toy.id] = toy;
  }
}

export function changeToy(id, change) {
  const toy = storedByName(PREFIX + id) ?? state.toys[id];
  change(toy);
  state.toys[id] = toy;
  storeByName(PREFIX + id, toy);
}

/** It gets a name that no other toy has. Returns its id. */
export function addToy(fields, id = newId()) {
  refreshToys();
  let { name } = fields;
  for (let copy = 2; keptToys().some((toy) => toy.name === name); copy++) name = `${fields.name} ${copy}`;
  state.toys[id] = { ...fields, id, name, entries: fields.entries.map((entry) => ({ id: newId(), ...entry })) };
  changeToy(id, () => {});
  return id;
}

/** An entry with a new id goes last. */
export function putEntry(id, entry) {
  changeToy(id, ({ entries }) => {
    const at = entries.findIndex((each) => each.id === entry.id);
    entries[at < 0 ? entries.length : at] = { ...entries[at], ...entry };
  });
}

/** What the server needs of a toy. The game with the id `own` is left out, and `earlier` says where it stands. */
export function toyFields({ name, marbles, rows, columns, entries }, own = null) {
  const kept = entries.filter((entry) => !entry.isRemoved || entry.id === own);
  const at = kept.findIndex((entry) => entry.id === own);
  const others = kept.filter((entry) => entry.id !== own);
  const plain = others.map(({ id, look, isCopied, start, moves }) => ({ id, look, isCopied, start, moves }));
  return { name, marbles, rows, columns, entries: plain, earlier: at < 0 ? others.length : at };
}

/** Release 0.2.1 kept nine looks with all rows at one notch and all columns at one, and those of a second set. */
function fromNineLooks(stored) {
  return [stored, stored?.before]
    .filter((old) => old?.holes.some((cells) => cells.length))
    .map(({ rows, columns, holes, visited, step, board, name, marbles }) => {
      const notches = (at) => `${String(1 + Math.floor(at / 3)).repeat(rows)}/${String(1 + (at % 3)).repeat(columns)}`;
      const grid = (at) => gridText([rows, columns], (cell) => (holes[at].includes(cell) ? "o" : "."));
      const entries = visited
        .filter((at) => board || at !== step)
        .map((at) => ({ look: `${notches(at)} ${grid(at)}` }));
      const draft = board ? undefined : { notches: notches(step), holes: holes[step] };
      return { ...blankToy(rows, columns), name, marbles, entries, draft };
    });
}

/** The looks of release 0.3.0 hold cells that it filled in, so they are marked as copied. */
function fromFilledLooks({ set: { looks, ...set }, game, earlier, look }) {
  const games = [earlier?.game, game].filter(Boolean);
  const holes = Object.keys(look.marks).filter((cell) => look.marks[cell] === "o");
  const entries = [...looks.map((text) => ({ look: text, isCopied: true })), ...games];
  return { ...set, entries, draft: look.notches ? { notches: look.notches, holes } : undefined };
}

/** What earlier releases stored is left as it is. */
export function restoreToys() {
  refreshToys();
  const filled = storedByName("toy")?.entries ?? [];
  const old = filled.length ? filled.map(fromFilledLooks) : fromNineLooks(storedByName("looks"));
  for (const [at, toy] of old.entries()) if (!state.toys[`0-${at}`]) addToy(toy, `0-${at}`);
}
