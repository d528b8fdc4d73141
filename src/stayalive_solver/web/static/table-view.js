// Draws what a game on a real toy adds to the page: the task under the board, the suspects, and the set's card.

import { byId, isOutdated, make, refill, setText } from "./dom.js";
import { analysisOf, isEnded, isEnginesTurn, setWords, strengthOnTurn, toyOf, viewOf } from "./queries.js";
import { mend } from "./table.js";
import { here } from "./tree.js";

function slideTask(state, { move, expected, corrects, isEngines }) {
  if (corrects) return `Tap the cells that were wrong after ${move}.`;
  const task = expected.includes("?") ? "Tap each framed cell that is now open." : "Check that the line is as shown.";
  const mover = `player ${state.view.turn}`;
  return `${isEngines ? `${mover} chooses ${move}: make it on the toy.` : `${mover} slides ${move}.`} ${task}`;
}

function adviceTask(state, view) {
  const best = analysisOf(state)?.values[0];
  if (view.winner) return "The game is over. What it showed stays with your set.";
  if (view.suspects.some((suspect) => !suspect.is_outvoted))
    return "Some answers clash. Mend the slip below, or play on.";
  if (best) return `Advice: ${best.move}, ${best.words}.`;
  return view.hand.some(Boolean) ? "Tap the cell where the marble went." : "Tap the handle that was pulled.";
}

/** Each mends its answer in one tap. */
export function suspectButtons(suspects, choose) {
  return suspects.map((suspect) =>
    make(
      "button",
      { type: "button", "data-suspect": suspect.cell, onclick: () => choose(suspect) },
      make("span", {}, suspect.words, suspect.is_outvoted ? ", which later answers outvote" : ""),
      make("b", {}, `It was ${suspect.was_open ? "closed" : "open"}`),
    ),
  );
}

export function drawTable(state) {
  const table = state.game?.table;
  document.body.dataset.mode = table ? "table" : "screen";
  if (!table) return;
  const [view, { slide }] = [viewOf(state), table];
  const isEngines = view && !slide && strengthOnTurn(state);
  byId("table-bar").hidden = Boolean(isEngines && !isEnginesTurn(state)) || !byId("standoff").hidden;
  const task = () => (slide ? slideTask(state, slide) : isEngines ? "" : adviceTask(state, view));
  setWords("table-task", state, view ? task() : "");
  const isOver = Boolean(view?.winner) || isEnded(state);
  setText("table-next", slide ? "Confirm" : isOver ? "New game" : "Take the advice");
  setText("table-other", slide ? "Cancel" : "Correct this slide");
  byId("table-next").disabled = !view || Boolean(state.move) || !(slide || isOver || analysisOf(state));
  byId("table-other").disabled = !view || !(slide || here(state.game.tree).shows);
  setText("set-name", toyOf(state).name);
  if (!view) return;
  setText("set-knowledge", view.knowledge);
  byId("suspects").hidden = view.suspects.length === 0;
  if (isOutdated(byId("suspect-list"), view.suspects))
    refill(byId("suspect-list"), suspectButtons(view.suspects, mend));
}
