// Draws the board, and the lines above and below it.

import { play, point } from "./actions.js";
import { byId, isOutdated, setText } from "./dom.js";
import { Picture } from "./picture.js";
import { allBoards, analysisOf, isAtEnd, isEnginesTurn, nameOf, standoffOf, viewOf, withNames } from "./queries.js";
import { update } from "./state.js";
import { plyOf } from "./tree.js";

const picture = new Picture(byId("board"), { active: "[data-move]", choose: play, point });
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
  picture.mark("doomed", (hints && view.drops[state.pointed]) || []);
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
  const explanation = state.settings.hints && played ? ` ${withNames(state, played.explanation)}` : "";
  const mover = played && nameOf(state, tree.nodes[tree.current].mover);
  const start = view.assumes_no_lock && plyOf(tree) === 0 ? "No last moves are given, so no slider is locked." : "";
  setText("last-move", played ? `${mover} played ${played.move}.${explanation}` : start);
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

export function drawTable(state) {
  const view = viewOf(state);
  drawRequests(state);
  byId("board").setAttribute("aria-busy", !view);
  byId("board").classList.toggle("waiting", Boolean(view) && isEnginesTurn(state));
  byId("strips-key").hidden = !state.settings.patterns;
  byId("undo").disabled = state.steps.at === 0;
  byId("redo").disabled = state.steps.at >= state.steps.last;
  for (const id of ["open-new", "open-editor", "open-paste"]) byId(id).disabled = !(state.choices && state.game);
  byId("first").disabled = byId("back").disabled = !state.game || plyOf(state.game.tree) === 0;
  byId("last").disabled = byId("forward").disabled = !state.game || isAtEnd(state);
  const hasFailed = [state.requests.view, state.requests.opening].some((request) => request?.status === "failed");
  if (view || hasFailed)
    setText("status-text", view ? withNames(state, view.status) : "This position could not be loaded.");
  const notice = view && standoffOf(state);
  byId("standoff").hidden = !notice;
  setText("standoff-text", notice);
  if (!view) return;
  drawBoard(state, view);
  drawWords(state, view);
}
