// Draws the board, and the lines above and below it.

/** @import { State, View } from "./types.js" */
import { choose, point, reporting } from "./actions.js";
import { byId, isOutdated, setText } from "./dom.js";
import { Picture } from "./picture.js";
import * as queries from "./queries.js";
import { describedFor } from "./sets.js";
import { state, update } from "./state.js";
import { correctMove, tapCell } from "./toy.js";
import { here, plyOf } from "./tree.js";

const { allBoards, analysisOf, setWords, isAtEnd, isEnded, isEnginesTurn, viewOf, withNames } = queries;

/** While a slide is being entered, its cells take taps, and another handle starts another slide.
 * @param {string} name @param {MouseEvent} event */
function chooseOrTap(name, event) {
  const slide = state.game?.toy?.slide;
  if (slide && !/[+-]$/.test(name)) reporting(() => tapCell(name))();
  else if (slide?.corrects) reporting(() => correctMove(name))();
  else if (slide?.move !== name) choose(name, event);
}

const picture = new Picture(byId("board"), {
  active: "[data-move], [data-cell]:has([data-part=asked])",
  choose: chooseOrTap,
  point,
});
const NOTICES = {
  compiling: "Compiling for this machine. This happens once for each method.",
  busy: "The server is busy with other analyses, so this one waits its turn.",
};
/** @type {View} */
let animated;

/** @param {State} state @param {View} view */
function drawBoard(state, view) {
  if (state.slideView) {
    if (isOutdated(byId("board"), state.slideView.svg)) picture.draw(state.slideView.svg);
    return;
  }
  if (view.isNew && animated !== view && !state.game.toy) {
    animated = view;
    state.isAnimating = true;
    isOutdated(byId("board"), view.svg);
    picture.draw(view.svg, view.played).then(() => animated === view && update(() => (state.isAnimating = false)));
  }
  const analysis = analysisOf(state);
  const svg =
    !state.isAnimating && JSON.stringify(analysis?.options) === JSON.stringify(view.options) ? analysis.svg : view.svg;
  if (isOutdated(byId("board"), svg)) picture.draw(svg);
  const { hints, threats } = state.settings;
  picture.mark("doomed", (hints && view.drops[state.previewed ?? state.pointed]) || []);
  picture.mark("previewed", [state.previewed]);
  const reviewed = queries.reviewOf(state)?.moves[plyOf(state.game.tree)];
  picture.mark("mistake", reviewed?.mark ? [reviewed.move] : []);
  picture.mark("better", reviewed?.mark ? [reviewed.better] : []);
  picture.mark("threatened", threats ? view.threatened : []);
  picture.mark("last", view.played ? [view.played.move] : []);
}

/** @param {State} state @param {View} view */
function drawWords(state, view) {
  const { played } = view;
  const { tree } = state.game;
  const board = allBoards(state).find((each) => each.board === view.board_text);
  const name = describedFor(state, "toy")?.name ?? board?.name ?? view.board;
  byId("mover").dataset.player = String(view.winner ?? view.turn);
  setText("mover", String(view.winner ?? view.turn));
  setText("heading", `${state.game.secret ? "holes hidden" : `board ${name}`}, ${view.rules} rules.`);
  setText("note", view.note);
  const events = (played?.events ?? []).map(
    (text, at) => `${at ? text[0].toUpperCase() : `It ${text[0]}`}${text.slice(1)}.`,
  );
  const explanation = (state.settings.hints && played?.explanation) || events.join(" ");
  const start = plyOf(tree) === 0 && !state.game.isDealt ? view.lock_note : "";
  const said = played && `player ${here(tree).mover} played ${played.move}. ${explanation}`.trim();
  setWords("last-move", state, played ? said : start);
  setText("thrown-away", withNames(state, analysisOf(state)?.thrown_away));
  if (byId("comment").value !== (here(tree).comment ?? "")) byId("comment").value = here(tree).comment ?? "";
  byId("comment").placeholder = played ? `A note on ${played.move}` : "A note on the game";
}

/** @param {State} state */
function drawPreview(state) {
  const move = viewOf(state) && state.previewed;
  byId("preview").hidden = !move;
  if (!move) return;
  const value = analysisOf(state)?.values.find((each) => each.move === move);
  const verdict = value ? ` (${value.value}). ${value.explanation}` : ".";
  setText("preview-text", withNames(state, `${move}: ${state.view.words[move]}${verdict}`));
  setText("preview-play", `Play ${move}`);
}

/** The buttons stay where they are, so that a second click on End the game does nothing.
 * @param {State} state @param {View} view */
function drawEnding(state, view) {
  const [hasEnded, notice] = [Boolean(view) && isEnded(state), view && queries.standoffOf(state)];
  byId("standoff").hidden = !(notice || hasEnded) || Boolean(state.game?.toy?.slide);
  byId("standoff-end").disabled = hasEnded;
  byId("board").classList.toggle("ended", hasEnded);
  byId("mover").hidden = hasEnded;
  setText("standoff-text", hasEnded ? queries.endingText(state) : notice);
}

/** @param {State} state */
function drawRequests(state) {
  const requests = Object.values(state.requests).filter(Boolean);
  const failed = requests.find(({ status }) => status === "failed");
  byId("failure").hidden = !failed;
  setText("failure-text", failed?.error);
  const notice = requests.map(({ status }) => NOTICES[status]).find(Boolean);
  byId("storage-failure").hidden = !state.isStorageBroken;
  setWords("message", state, state.message?.text ?? notice);
  byId("message").classList.toggle("news", state.message?.isNews ?? !state.message);
}

/** @param {State} state */
export function drawBoardView(state) {
  const view = viewOf(state);
  const isSaving = state.game && !queries.isSynced(state) && state.requests.sync?.status !== "failed";
  drawRequests(state);
  byId("board").setAttribute("aria-busy", String(!view || Boolean(state.game.toy && (state.move || isSaving))));
  byId("board").classList.toggle("waiting", Boolean(view) && isEnginesTurn(state));
  byId("strips-key").hidden = !state.settings.patterns;
  byId("undo").disabled = !state.game || (!state.edits.past.length && !state.game.toy?.slide);
  byId("redo").disabled = !state.game || !state.edits.future.length;
  for (const id of ["open-toy", "open-new", "open-editor", "open-paste", "open-games", "open-looks"])
    byId(id).disabled = !(state.choices && state.game);
  byId("open-editor").disabled ||= Boolean(state.game.secret);
  byId("first").disabled = byId("back").disabled = !state.game || plyOf(state.game.tree) === 0;
  byId("last").disabled = byId("forward").disabled = !state.game || isAtEnd(state);
  const hasFailed = [state.requests.view, state.requests.opening].some((request) => request?.status === "failed");
  if (view) setWords("status-text", state, isEnded(state) ? "The game has ended" : view.status);
  else if (hasFailed) setText("status-text", "This position could not be loaded.");
  drawEnding(state, view);
  drawPreview(state);
  if (!view) return;
  drawBoard(state, view);
  drawWords(state, view);
}
