// Draws the board, and the lines above and below it.

import { choose, point } from "./actions.js";
import { byId, isOutdated, setText } from "./dom.js";
import { Picture } from "./picture.js";
import * as queries from "./queries.js";
import { update } from "./state.js";
import { here, plyOf } from "./tree.js";

const { allBoards, analysisOf, isAtEnd, isEnded, isEnginesTurn, nameOf, viewOf, withNames } = queries;
const picture = new Picture(byId("board"), { active: "[data-move]", choose, point });
const NOTICES = {
  compiling: "Compiling for this machine. This happens once for each method.",
  busy: "The server is busy with other analyses, so this one waits its turn.",
};
let animated;

function drawBoard(state, view) {
  if (view.isNew && animated !== view) {
    animated = view;
    state.isAnimating = true;
    isOutdated(byId("board"), view.svg);
    picture.draw(view.svg, view.played).then(() => animated === view && update(() => (state.isAnimating = false)));
  }
  const analysis = analysisOf(state);
  const svg = !state.isAnimating && analysis?.patterns === view.patterns ? analysis.svg : view.svg;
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

function drawWords(state, view) {
  const { played } = view;
  const { tree } = state.game;
  const board = allBoards(state).find((each) => each.board === view.board_text);
  byId("mover").dataset.player = view.winner ?? view.turn;
  setText("mover", String(view.winner ?? view.turn));
  setText("heading", `board ${board?.name ?? view.board}, ${view.rules} rules.`);
  setText("note", view.note);
  const events = (played?.events ?? []).map(
    (text, at) => `${at ? text[0].toUpperCase() : `It ${text[0]}`}${text.slice(1)}.`,
  );
  const explanation = withNames(state, state.settings.hints ? played?.explanation : events.join(" "));
  const mover = played && nameOf(state, tree.nodes[tree.current].mover);
  const start = plyOf(tree) === 0 ? view.lock_note : "";
  setText("last-move", played ? `${mover} played ${played.move}. ${explanation}`.trim() : start);
  if (byId("comment").value !== (here(tree).comment ?? "")) byId("comment").value = here(tree).comment ?? "";
  byId("comment").placeholder = played ? `A note on ${played.move}` : "A note on the game";
}

function drawPreview(state) {
  const move = viewOf(state) && state.previewed;
  byId("preview").hidden = !move;
  if (!move) return;
  const value = analysisOf(state)?.values.find((each) => each.move === move);
  const verdict = value ? ` (${value.value}). ${value.explanation}` : ".";
  setText("preview-text", withNames(state, `${move}: ${state.view.words[move]}${verdict}`));
  setText("preview-play", `Play ${move}`);
}

/** The buttons stay where they are, so that a second click on End the game does nothing. */
function drawEnding(state, view) {
  const [hasEnded, notice] = [Boolean(view) && isEnded(state), view && queries.standoffOf(state)];
  byId("standoff").hidden = !(notice || hasEnded);
  byId("standoff-end").disabled = hasEnded;
  byId("board").classList.toggle("ended", hasEnded);
  byId("mover").hidden = hasEnded;
  setText("standoff-text", hasEnded ? queries.endingText(state) : notice);
}

function drawRequests(state) {
  const requests = Object.values(state.requests).filter(Boolean);
  const failed = requests.find(({ status }) => status === "failed");
  byId("failure").hidden = !failed;
  setText("failure-text", failed?.error);
  const notice = requests.map(({ status }) => NOTICES[status]).find(Boolean);
  setText("message", withNames(state, state.message?.text ?? notice));
  byId("message").classList.toggle("news", state.message?.isNews ?? !state.message);
}

export function drawBoardView(state) {
  const view = viewOf(state);
  drawRequests(state);
  byId("board").setAttribute("aria-busy", !view);
  byId("board").classList.toggle("waiting", Boolean(view) && isEnginesTurn(state));
  byId("strips-key").hidden = !state.settings.patterns;
  byId("undo").disabled = state.steps.at === 0 && !state.game?.done.length;
  byId("redo").disabled = state.steps.at >= state.steps.last && !state.game?.undone.length;
  for (const id of ["open-new", "open-editor", "open-paste", "open-games"])
    byId(id).disabled = !(state.choices && state.game);
  byId("first").disabled = byId("back").disabled = !state.game || plyOf(state.game.tree) === 0;
  byId("last").disabled = byId("forward").disabled = !state.game || isAtEnd(state);
  const hasFailed = [state.requests.view, state.requests.opening].some((request) => request?.status === "failed");
  if (view) setText("status-text", isEnded(state) ? "The game has ended" : withNames(state, view.status));
  else if (hasFailed) setText("status-text", "This position could not be loaded.");
  drawEnding(state, view);
  drawPreview(state);
  if (!view) return;
  drawBoard(state, view);
  drawWords(state, view);
}
