// Ties the buttons and the keys to actions, and the state to everything that follows it.

import * as actions from "./actions.js";
import { drawAnalysis } from "./analysis.js";
import { ask } from "./api.js";
import { byId, download } from "./dom.js";
import { openEditor } from "./editor.js";
import { runEffects } from "./effects.js";
import { drawMoves } from "./moves.js";
import { arrive, wantOpening } from "./opening.js";
import { analysisOf, isEnginesTurn } from "./queries.js";
import { linkOf, wholeRecord } from "./record.js";
import { retryFailed } from "./requests.js";
import { drawReview } from "./review.js";
import { drawSeats } from "./seats.js";
import { openEarlierGames, openNewGame, openPaste } from "./starts.js";
import { state, subscribe, update } from "./state.js";
import { restorePreferences, save } from "./storage.js";
import { drawBoardView } from "./board-view.js";
import { drawAtTable, openAtTable } from "./at-table.js";
import { here } from "./tree.js";

async function copyLink() {
  try {
    await navigator.clipboard.writeText(new URL(linkOf(state), location.href));
    actions.tell("The link is copied.", true);
  } catch {
    actions.tell("Copy the link from the address bar: it restores the whole game.", true);
  }
}

function playBest() {
  const best = state.game && analysisOf(state)?.values[0];
  if (!best) return;
  const isStillSought = best.outcome === "unknown" && analysisOf(state).outcome !== "unknown";
  if (isStillSought) actions.tell("The move that keeps this result is not proved yet, so B waits for it.", true);
  else actions.play(best.move);
}

const buttons = {
  "open-new": () => openNewGame(),
  "open-editor": () => openEditor(here(state.game.tree).position),
  "open-paste": openPaste,
  "open-table": () => openAtTable({ isLooking: false }),
  "open-looks": () => openAtTable({ isLooking: true }),
  "open-games": openEarlierGames,
  "preview-play": () => actions.play(state.previewed),
  "preview-close": () => actions.preview(null),
  undo: actions.undo,
  redo: actions.redo,
  retry: retryFailed,
  first: () => actions.goToPly(0),
  back: () => actions.step(-1),
  forward: () => actions.step(1),
  last: () => actions.goToPly(Infinity),
  "engine-go": () => actions.setLive(!isEnginesTurn(state)),
  "standoff-end": actions.endGame,
  "standoff-on": actions.playOn,
  think: actions.thinkLonger,
  promote: actions.promote,
  delete: actions.deleteMoves,
  review: actions.review,
  download: async () => download("game.txt", (await ask("load", { record: wholeRecord(state) })).record),
  copy: copyLink,
};
const keys = {
  ArrowLeft: buttons.back,
  ArrowRight: buttons.forward,
  Home: buttons.first,
  End: buttons.last,
  b: playBest,
  B: playBest,
};

for (const [id, action] of Object.entries(buttons)) {
  byId(id).addEventListener("click", async () => {
    try {
      await action();
    } catch (error) {
      actions.tell(error.message);
    }
  });
}
for (const name of Object.keys(state.settings)) {
  byId(name).addEventListener("change", ({ target }) => actions.setSetting(name, target.checked));
}
byId("type-move").addEventListener("submit", (event) => {
  event.preventDefault();
  actions.play(byId("typed").value);
  byId("typed").value = "";
});
byId("comment").addEventListener("input", ({ target }) => actions.setComment(target.value));
addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("dialog, select, textarea, input:not([type=checkbox])");
  if (!keys[event.key] || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key]();
});
addEventListener("popstate", () => arrive());
document.addEventListener("visibilitychange", () => update(() => {}));

restorePreferences();
for (const listener of [
  save,
  wantOpening,
  runEffects,
  drawBoardView,
  drawAnalysis,
  drawSeats,
  drawMoves,
  drawReview,
  drawAtTable,
]) {
  subscribe(listener);
}
arrive({ isReload: true });
