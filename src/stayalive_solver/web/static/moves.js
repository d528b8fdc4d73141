// Draws the tree of moves, with each variation on a line of its own after the move that it replaces.

/** @import { ReviewedMove, State, Tree } from "./types.js" */
import { goTo } from "./actions.js";
import { byId, isOutdated, make, marble, refill, setText } from "./dom.js";
import { reviewOf } from "./queries.js";
import { describedFor } from "./sets.js";
import { line, mainLine, variationOf } from "./tree.js";

/** @param {Partial<ReviewedMove>} reviewed */
export const markOf = (reviewed) => reviewed?.mark ?? (reviewed?.mistake ? "?" : "");

/** @param {Tree} tree @param {number} first @param {number} firstPly @param {Map<number, ReviewedMove>} judged @param {number[]} suspected */
function itemsFrom(tree, first, firstPly, judged, suspected) {
  const items = [];
  for (let [id, ply] = [first, firstPly]; id !== undefined; [id, ply] = [tree.nodes[id].children[0], ply + 1]) {
    const [{ move, mover, parent, comment }, target] = [tree.nodes[id], id];
    const mark = tree.nodes[id].mark ?? markOf(judged.get(id));
    const attributes = {
      class: `${mark.startsWith("?") ? "mistake" : ""} ${comment ? "noted" : ""} ${suspected.includes(id) ? "suspect" : ""}`,
      title: comment,
      "aria-current": String(id === tree.current),
      onclick: () => goTo(target),
    };
    items.push(make("li", {}, make("button", attributes, make("small", {}, `${ply}.`), marble(mover), move + mark)));
    const [main, ...others] = tree.nodes[parent].children;
    for (const other of main === id ? others : []) {
      items.push(
        make(
          "li",
          { class: "variation" },
          make("ol", { "aria-label": "A variation" }, ...itemsFrom(tree, other, ply, judged, suspected)),
        ),
      );
    }
  }
  return items;
}

/** Only the list scrolls, and not the page.
 * @param {HTMLElement} list */
function scrollToCurrent(list) {
  const [box, current] = [
    list.getBoundingClientRect(),
    list.querySelector("[aria-current=true]")?.getBoundingClientRect(),
  ];
  if (!current) list.scrollTop = 0;
  else list.scrollTop += Math.max(0, current.bottom - box.bottom) + Math.min(0, current.top - box.top);
}

/** @param {State} state */
export function drawMoves(state) {
  if (!state.game) return;
  const [{ tree }, review, list] = [state.game, reviewOf(state), byId("moves")];
  const suspects = describedFor(state, "toy")?.suspects.filter(({ change }) => change.id === state.game.toy.id);
  const suspected = (suspects ?? []).map(({ correction }) => mainLine(tree)[correction.number]);
  if (!isOutdated(list, tree, review?.moves.map(markOf), suspected)) return;
  const judged = new Map(line(tree).map((id, ply) => [id, review?.moves[ply - 1]]));
  refill(list, itemsFrom(tree, tree.nodes[0].children[0], 1, judged, suspected));
  scrollToCurrent(list);
  const isInVariation = variationOf(tree) !== undefined;
  byId("promote").disabled = !isInVariation;
  byId("delete").disabled = tree.current === 0;
  setText("delete", isInVariation ? "Delete variation" : "Delete from here");
}
