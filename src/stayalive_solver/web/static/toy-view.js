// Draws what a game on a real toy adds to the page: the task under the board, the suspects, and the set's card.

/** @import { Description, Slide, State, Suspect, View } from "./types.js" */
import { reporting } from "./actions.js";
import { byId, isOutdated, make, refill, setText } from "./dom.js";
import * as queries from "./queries.js";
import { describedFor } from "./sets.js";
import { mend } from "./toy.js";
import { plyOf } from "./tree.js";

const { analysisOf, isAtEnd, isEnded, isEnginesTurn, setWords, strengthOnTurn, viewOf } = queries;

/** @param {State} state @param {Slide} slide */
function slideTask(state, { move, shows, expected, corrects, isEngines }) {
  if (corrects && !shows) return `Tap the cell where the marble of move ${plyOf(state.game.tree)} really went.`;
  if (corrects) return `Move ${plyOf(state.game.tree)}, ${move}: tap the handle that it really was, or any wrong cell.`;
  const task = expected.includes("?") ? "Tap each framed cell that is now open." : "Check that the line is as shown.";
  const mover = `player ${state.view.turn}`;
  return `${isEngines ? `${mover} chooses ${move}: make it on the toy.` : `${mover} slides ${move}.`} ${task}`;
}

/** @param {State} state @param {View} view */
function adviceTask(state, view) {
  const [best, set] = [analysisOf(state)?.values[0], describedFor(state, "toy")];
  if (!isAtEnd(state)) return "You are looking at an earlier move.";
  if (set?.has_left_the_toy) return "The picture no longer matches the toy. Mend the slip below.";
  if (view.winner) return "The game is over. What it showed stays with your set.";
  const clash = set?.has_clash ? " Some answers clash: see below." : "";
  if (best) return `Advice: ${best.move}, ${best.words}.${clash}`;
  return (view.hand.some(Boolean) ? "Tap the cell where the marble went." : "Tap the handle that was pulled.") + clash;
}

/** @param {Description} set */
export function clashText({ has_clash, cause, suspects }) {
  if (!has_clash) return "";
  const task = suspects.length
    ? "One of these may be the slip, most likely the first. Tap it only if it is so, or else go on."
    : "No single slip explains that.";
  return ["Some answers clash, and are set aside.", cause, task].filter(Boolean).join(" ");
}

/** @param {Suspect} suspect @param {() => unknown} onclick */
export const suspectButton = ({ question }, onclick) =>
  make("button", { type: "button", class: "suspect", onclick }, make("span", {}, question), make("b", {}, "Yes"));

/** @param {State} state */
function nextWords(state) {
  if (state.game.toy.slide) return "Confirm";
  if (!isAtEnd(state)) return "Back to the end";
  return viewOf(state)?.winner || isEnded(state) ? "New game" : "Take the advice";
}

/** @param {State} state */
export function drawToy(state) {
  const toy = state.game?.toy;
  document.body.dataset.mode = toy ? "toy" : "screen";
  if (!toy) return;
  const [view, { slide }, set] = [viewOf(state), toy, describedFor(state, "toy")];
  const isEngines = view && !slide && isAtEnd(state) && strengthOnTurn(state);
  byId("toy-bar").hidden = !slide && (Boolean(isEngines && !isEnginesTurn(state)) || !byId("standoff").hidden);
  const task = () => (slide ? slideTask(state, slide) : isEngines ? "" : adviceTask(state, view));
  setWords("toy-task", state, view ? task() : "");
  setText("toy-next", nextWords(state));
  setText("toy-other", slide ? "Cancel" : plyOf(state.game.tree) ? "Correct this move" : "Correct the start");
  const canGoOn = slide ? slide.shows : nextWords(state) !== "Take the advice" || analysisOf(state);
  byId("toy-next").disabled = !view || Boolean(state.move) || !canGoOn;
  byId("toy-other").disabled = !view;
  setText("set-name", set?.name);
  setText("set-knowledge", set?.knowledge);
  byId("suspects").hidden = !set?.has_clash;
  if (!set) return;
  setText("suspects-text", clashText(set));
  if (!isOutdated(byId("suspect-list"), set.suspects)) return;
  const buttons = set.suspects.map((suspect) =>
    suspectButton(
      suspect,
      reporting(() => mend(suspect)),
    ),
  );
  refill(byId("suspect-list"), buttons);
}
