// Moves the sets that earlier releases kept in this browser to the server. What they stored is left as it is.

/** @import { Ask, Size } from "./types.js" */
import { newId, state, update } from "./state.js";
import { storeByName, storedByName, storedNames } from "./storage.js";

/** @param {number} row @param {number} column */
const cellName = (row, column) => `r${row + 1}c${column + 1}`;

/** @param {Size} size @param {(cell: string) => string} markOf */
const gridText = ([height, width], markOf) =>
  Array.from({ length: height }, (_, row) =>
    Array.from({ length: width }, (_, column) => markOf(cellName(row, column))).join(""),
  ).join("/");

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
      const slots = {
        rows: Array(rows).fill("?".repeat(columns + 2)),
        columns: Array(columns).fill("?".repeat(rows + 2)),
      };
      return { ...slots, name, marbles, entries, draft };
    });
}

/** The looks of release 0.3.0 hold cells that it filled in, so they are marked as copied. */
function fromFilledLooks({ set: { looks, ...set }, game, earlier, look }) {
  const games = [earlier?.game, game].filter(Boolean);
  const holes = Object.keys(look.marks).filter((cell) => look.marks[cell] === "o");
  const entries = [...looks.map((text) => ({ look: text, isCopied: true })), ...games];
  return { ...set, entries, draft: look.notches ? { notches: look.notches, holes } : undefined };
}

/** Each has an `id` under which this browser knew it. */
function earlierSets() {
  const names = storedNames().filter((name) => name.startsWith("toys."));
  const toys = names
    .sort()
    .map(storedByName)
    .filter((toy) => Array.isArray(toy?.entries));
  const filled = storedByName("toy")?.entries ?? [];
  const older = filled.length ? filled.map(fromFilledLooks) : fromNineLooks(storedByName("looks"));
  // Release 0.4.0 took those over under these ids.
  const left = older
    .map((toy, at) => ({ ...toy, id: `0-${at}` }))
    .filter(({ id }) => !toys.some((toy) => toy.id === id));
  const boards = (storedByName("sets") ?? []).map((board) => ({ ...board, id: board.board }));
  return [...boards, ...left, ...toys];
}

/** Returns what went wrong, in words. A set that could not be moved is tried again on the next visit.
 * @param {Ask} ask */
export async function moveEarlierSets(ask) {
  const problems = [];
  for (const { draft, ...toy } of earlierSets().filter(({ id }) => !storedByName("moved")?.[id])) {
    try {
      const { id } = await ask("adopt", { toy });
      storeByName("moved", { ...storedByName("moved"), [toy.id]: id });
      if (draft) update(() => (state.lookDrafts[id] = { ...draft, id: newId() }));
    } catch (error) {
      problems.push(`the set ${toy.name} could not be moved out of this browser: ${error.message}`);
    }
  }
  return problems;
}
