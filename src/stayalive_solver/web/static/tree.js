// A game as a tree of moves, in plain data that can be stored.

/** @import { Line, Node, Tree } from "./types.js" */
const ROOT = 0;

/** @param {string} position @param {string} comment @returns {Tree} */
export const treeOf = (position, comment) => ({
  nodes: { [ROOT]: { position, comment, children: [] } },
  current: ROOT,
  last: ROOT,
});

/** Add a line from the start, as the server has read it. Its end becomes the current node.
 * @param {Tree} tree @param {Line} line */
export function addLine(tree, { positions, moves, movers, comments, marks }) {
  tree.current = ROOT;
  for (const [at, move] of moves.entries()) {
    add(tree, move, movers[at], positions[at + 1]);
    here(tree).comment ??= comments[at + 1];
    here(tree).mark ??= marks[at + 1];
  }
}

/** A node and all that follow it, with each main move's before its variations'.
 * @param {Tree} tree @param {number} [id] */
export function below(tree, id = ROOT) {
  const [found, waiting] = [[], [id]];
  while (waiting.length) {
    found.push(waiting.pop());
    waiting.push(...[...tree.nodes[found.at(-1)].children].reverse());
  }
  return found;
}

/** The last node of every line, the main line's first.
 * @param {Tree} tree */
export const lineEnds = (tree) => below(tree).filter((id) => !tree.nodes[id].children.length);

/** @param {Tree} tree */
export const here = (tree) => tree.nodes[tree.current];

/** @param {Node} node */
export const moveText = ({ move, shows }) => (shows ? `${move}:${shows}` : move);

/** A move that is there already is followed. Any other starts a variation, unless it is the first.
 * @param {Tree} tree @param {string} text @param {number} mover @param {string} [position] */
export function add(tree, text, mover, position = undefined) {
  const [move, shows] = text.split(":");
  let child = here(tree).children.find((id) => moveText(tree.nodes[id]) === text);
  if (child === undefined) {
    child = ++tree.last;
    tree.nodes[child] = { parent: tree.current, move, shows, mover, position, children: [] };
    here(tree).children.push(child);
  }
  tree.current = child;
}

/** @param {Tree} tree @param {number} [id] */
export function pathTo(tree, id = tree.current) {
  const path = [id];
  while (path.at(-1) !== ROOT) path.push(tree.nodes[path.at(-1)].parent);
  return path.reverse();
}

/** The current line: the way here, and on by the main moves.
 * @param {Tree} tree */
export function line(tree) {
  const ids = pathTo(tree);
  while (tree.nodes[ids.at(-1)].children.length) ids.push(tree.nodes[ids.at(-1)].children[0]);
  return ids;
}

/** @param {Tree} tree */
export const mainLine = (tree) => line({ ...tree, current: ROOT });

/** Make a line the main one, and end it there. A move that only shows something else now keeps its notes.
 * @param {Tree} tree @param {Line} line */
export function setMainLine(tree, { start, moves, movers }) {
  const [ply, wasAtEnd] = [plyOf(tree), !here(tree).children.length];
  tree.current = ROOT;
  here(tree).position = start;
  for (const [at, text] of moves.entries()) {
    const main = tree.nodes[here(tree).children[0]];
    if (main?.move === text.split(":")[0]) Object.assign(main, { shows: text.split(":")[1], mover: movers[at] });
    add(tree, text, movers[at]);
  }
  promote(tree);
  for (const child of [...here(tree).children]) remove(tree, child);
  if (!wasAtEnd) goToPly(tree, ply);
}

/** @param {Tree} tree @param {number} [id] */
export const plyOf = (tree, id = tree.current) => pathTo(tree, id).length - 1;

/** @param {Tree} tree @param {number} ply */
export function goToPly(tree, ply) {
  const ids = line(tree);
  tree.current = ids[Math.max(0, Math.min(ids.length - 1, Math.trunc(ply) || 0))];
}

/** @param {Tree} tree @param {number} id */
const isSideMove = (tree, id) => id !== ROOT && tree.nodes[tree.nodes[id].parent].children[0] !== id;

/** The first move of the variation that the current one is in, if it is in one.
 * @param {Tree} tree */
export const variationOf = (tree) => pathTo(tree).findLast((id) => isSideMove(tree, id));

/** Make the current line the main one.
 * @param {Tree} tree */
export function promote(tree) {
  for (const id of pathTo(tree).slice(1)) {
    const parent = tree.nodes[tree.nodes[id].parent];
    parent.children = [id, ...parent.children.filter((child) => child !== id)];
  }
}

/** Delete a move and all that follows it.
 * @param {Tree} tree @param {number} id */
export function remove(tree, id) {
  tree.current = tree.nodes[id].parent;
  here(tree).children = here(tree).children.filter((child) => child !== id);
  for (const each of below(tree, id)) delete tree.nodes[each];
}

/** The ids in `whole` of the nodes of `part`, or null unless it has all of those moves, and a note wherever they do.
 * @param {Tree} whole @param {Tree} part */
export function findIn(whole, part) {
  if (whole.nodes[ROOT].position !== part.nodes[ROOT].position) return null;
  const found = new Map([[ROOT, ROOT]]);
  for (const [id, twin] of found) {
    const [node, other] = [part.nodes[id], whole.nodes[twin]];
    if (!other || (node.comment && !other.comment) || (node.mark && !other.mark)) return null;
    for (const child of node.children) {
      found.set(
        child,
        other.children.find((each) => whole.nodes[each].move === part.nodes[child].move),
      );
    }
  }
  return found;
}

/** What was proved of a node's position, there or earlier in its line. The winner of a draw is 0.
 * @param {Tree} tree */
export function proofOf(tree) {
  let proof = null;
  for (const id of pathTo(tree)) {
    const { move, mover, proof: own } = tree.nodes[id];
    // Every move of a loser loses.
    const winner = proof?.moves[move] ?? (proof?.winner && proof.winner !== mover ? proof.winner : undefined);
    const line = proof?.line[0] === move ? (proof?.line.slice(1) ?? []) : [];
    proof = own ?? (winner === undefined ? null : { winner, line, moves: line.length ? { [line[0]]: winner } : {} });
  }
  return proof;
}
