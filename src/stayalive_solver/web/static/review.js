// Draws a review: its summary, the chances over the game, and a comment on each mistake.

/** @import { Review, ReviewedMove, State } from "./types.js" */
import { goToPly } from "./actions.js";
import { byId, isOutdated, make, refill, setText, shape } from "./dom.js";
import { markOf } from "./moves.js";
import { nameOf, reviewOf, setWords, withNames } from "./queries.js";
import { line, plyOf } from "./tree.js";

const [WIDTH, HEIGHT, LEFT, MARGIN] = [360, 110, 34, 8];

/** @param {State} state @param {Review} review @param {number} ply */
function plot(state, { moves }, ply) {
  const chances = [moves[0].before.chances, ...moves.map(({ after }) => after.chances)];
  const gap = (WIDTH - LEFT - MARGIN) / moves.length;
  const x = (at) => LEFT + at * gap;
  const y = (chance) => HEIGHT - MARGIN - chance * (HEIGHT - 2 * MARGIN);
  const grid = [0, 0.5, 1].flatMap((chance) => [
    shape("path", { class: "grid", d: `M${LEFT} ${y(chance)}H${x(moves.length)}` }),
    shape("text", { x: LEFT - 4, y: y(chance) + 3.5 }, `${100 * chance}%`),
  ]);
  const curves = chances[0].map((_, seat) => {
    const points = chances.flatMap((each, at) => (each.length ? [`${x(at)},${y(each[seat])}`] : []));
    return shape(
      "polyline",
      { points: points.join(" "), "data-player": seat + 1 },
      shape("title", {}, nameOf(state, seat + 1)),
    );
  });
  const mistakes = moves.filter((move) => move.mistake && move.after.chances.length);
  const dots = mistakes.map(({ number, player, after }) =>
    shape("circle", { cx: x(number), cy: y(after.chances[player - 1]), r: 4 }),
  );
  const targets = chances.map((_, at) =>
    shape("rect", { x: x(at - 0.5), width: gap, height: HEIGHT, onclick: () => showOnBoard(at) }),
  );
  const now = shape("path", { class: "now", d: `M${x(ply)} 0V${HEIGHT}` });
  const label = "Each player's chance, move by move";
  return shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label },
    ...grid,
    now,
    ...curves,
    ...dots,
    ...targets,
  );
}

/** On a phone, the board is far above the review.
 * @param {number} ply */
function showOnBoard(ply) {
  goToPly(ply);
  if (byId("board").getBoundingClientRect().top < 0) byId("play-area").scrollIntoView();
}

/** @param {State} state @param {Review} review @param {ReviewedMove} reviewedMove */
function comment(state, review, { number, move, comment, explanation, better, ...rest }) {
  const words = ` ${comment} (${review.changes[number - 1]}).`;
  const why = [explanation, better && `${better}: ${review.better_explanations[number - 1]}`].filter(Boolean);
  const parts = [
    make("b", {}, `${number}. ${move}${markOf(rest)}`),
    withNames(state, words),
    ...why.map((text) => make("small", {}, withNames(state, text))),
  ];
  return make("li", {}, make("button", { onclick: () => showOnBoard(number - 1) }, ...parts));
}

/** @param {State} state */
export function drawReview(state) {
  if (!state.game) return;
  const [{ tree }, review, request] = [state.game, reviewOf(state), state.requests.review];
  const unsettled = review?.unsettled ?? [];
  const progress = request && (request.status === "failed" ? "The review failed." : "Reviewing…");
  setWords("summary", state, progress || review?.summary);
  setText(
    "unsettled",
    unsettled.length
      ? `Not settled in the time: ${unsettled.length > 1 ? "moves" : "move"} ${unsettled.join(", ")}.`
      : "",
  );
  setText("review", unsettled.length ? "Go on reviewing" : "Review");
  byId("review").disabled = line(tree).length === 1;
  if (!isOutdated(byId("comments"), review?.record, review?.seconds, plyOf(tree), state.game.seats)) return;
  byId("plot").replaceChildren(...(review ? [plot(state, review, plyOf(tree))] : []));
  refill(
    byId("comments"),
    (review?.moves ?? []).filter((move) => markOf(move) || move.luck).map((move) => comment(state, review, move)),
  );
}
