// Turns the server's reading of a record into a game, and a game into the plain lists that the server writes down.

/** @import { Game, Line, Loaded, Seat, SetName, Toy, Tree } from "./types.js" */
import { emptySeats, gameOf } from "./state.js";
import { addLine, goToPly, line, lineEnds, mainLine, moveText, pathTo, plyOf, treeOf } from "./tree.js";

/** @param {Tree} tree @param {number[]} ids @returns {Line} */
export function lineOf(tree, ids = line(tree)) {
  const [root, ...nodes] = ids.map((id) => tree.nodes[id]);
  return { start: root.position, moves: nodes.map(moveText), movers: nodes.map((node) => node.mover) };
}

/** @param {Line} line */
export const keyOfLine = ({ start, moves }) => JSON.stringify([start, moves]);

/** @param {Toy} toy @returns {SetName} */
export const setOf = ({ set, size }) => ({ id: set, size });

/** What a request needs beside a line: the set that it is played on, or the token of its hidden board.
 * @param {Game} game */
export const placeOf = ({ toy, secret }) => (toy ? { set: setOf(toy), entry: toy.id } : { secret });

/**
 * `variation` and `ply` say where the game is opened.
 * @param {Loaded} loaded
 * @param {{ isLive?: boolean, ply?: string, variation?: string | number, seats?: Seat[] }} options
 */
export function readGame({ lines, tags, secret, toy, ...loaded }, { isLive = false, ply, variation, seats }) {
  const tree = treeOf(lines[0].start, lines[0].comments[0]);
  const game = { ...gameOf(tree, isLive, seats ?? loaded.seats ?? emptySeats()), tags, secret: secret ?? null };
  const ends = lines.map((each) => {
    addLine(tree, each);
    if (each.ending) Object.assign(game, { ending: each.ending, endedAt: tree.current });
    return tree.current;
  });
  tree.current = ends[Number(variation)] ?? ends[0];
  goToPly(tree, Number(ply ?? Infinity));
  if (toy) {
    const { isSynced, ...place } = toy;
    game.toy = { ...place, synced: isSynced ? keyOfLine(lineOf(tree, mainLine(tree))) : null };
  }
  return game;
}

/** Every line with its notes. A note goes with the first line that passes it.
 * @param {Game} game */
export function wholeGame(game) {
  const { tree, tags, seats } = game;
  const written = new Set();
  const lines = lineEnds(tree).map((end) => {
    const ids = pathTo(tree, end);
    const own = ids.map((id) => (written.has(id) ? null : tree.nodes[id]));
    for (const id of ids) written.add(id);
    return {
      moves: lineOf(tree, ids).moves,
      comments: own.map((node) => node?.comment),
      marks: own.map((node) => node?.mark),
      ending: game.endedAt === end ? (game.ending ?? "stand-off") : null,
    };
  });
  return { start: tree.nodes[0].position, lines, tags, seats, ...placeOf(game) };
}

/** @param {string} record @param {Tree} tree */
export function linkOf(record, tree) {
  const variation = lineEnds(tree).indexOf(line(tree).at(-1));
  const place = { ply: String(plyOf(tree)), ...(variation && { variation: String(variation) }) };
  return `#${new URLSearchParams({ game: record, ...place })}`;
}

/** The record and the place in it that a link to this page holds, or null.
 * @param {string} text */
export function readLink(text) {
  const link = new URLSearchParams(/^\s*[^\s#]*#(\S*)\s*$/.exec(text)?.[1]);
  const place = { ply: link.get("ply") ?? undefined, variation: link.get("variation") ?? 0 };
  return link.has("game") ? { record: link.get("game"), place } : null;
}
