// Ties the buttons and the keys to actions, and the state to everything that follows it.

import * as actions from "./actions.js";
import { drawAnalysis } from "./analysis.js";
import { ask } from "./api.js";
import { drawBoardView } from "./board-view.js";
import { byId, download } from "./dom.js";
import { openEditor, reopenEditor } from "./editor.js";
import { redo } from "./edits.js";
import { runEffects } from "./effects.js";
import { linkOf, placeOf, wholeGame } from "./games.js";
import { drawMoves } from "./moves.js";
import { arrive, wantLink, wantOpening } from "./opening.js";
import { drawOwnSets, openOwnSets, reopenOwnSets } from "./own-sets.js";
import { analysisOf, isAtEnd, isEnded, isEnginesTurn, subjectOf, viewOf } from "./queries.js";
import { retryFailed } from "./requests.js";
import { drawReview } from "./review.js";
import { drawSeats } from "./seats.js";
import { refreshSets, wantDescriptions, watchSets } from "./sets.js";
import { openEarlierGames, openNewGame, openNewToyGame, openPaste } from "./starts.js";
import { state, subscribe, update } from "./state.js";
import { refreshPreferences, restoreTab, save } from "./storage.js";
import * as toy from "./toy.js";
import { drawToy } from "./toy-view.js";

const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PIXELS = 16;
let lastTap = null;

/** At a real table, a second tap on one spot would act on whatever the first has put there. */
function ignoreDoubleTap(event) {
  const isOnToy = state.game?.toy || event.target.closest("#sets, dialog[data-mode=toy]");
  const isMeantToRepeat = event.target.closest("nav, .steps, label, input, select, textarea, a");
  if (!event.detail || isMeantToRepeat) return;
  const isNear = lastTap && Math.hypot(event.clientX - lastTap.x, event.clientY - lastTap.y) < DOUBLE_TAP_PIXELS;
  if (isOnToy && isNear && event.timeStamp - lastTap.time < DOUBLE_TAP_MS) {
    event.preventDefault();
    event.stopPropagation();
  } else lastTap = { x: event.clientX, y: event.clientY, time: event.timeStamp };
}

function goOnOnToy() {
  if (state.game.toy.slide) return toy.confirmSlide();
  if (!isAtEnd(state)) return actions.goToPly(Infinity);
  return viewOf(state).winner || isEnded(state) ? openNewGame() : toy.takeAdvice();
}

/** On a real toy, it is the game's start that is set up again, and its moves are kept. */
async function setUp() {
  const { game } = state;
  const answer = await ask("draft", subjectOf(state, game.toy ? 0 : game.tree.current));
  openEditor(answer, game.toy ? placeOf(game) : {});
}

function correctOrCancel() {
  if (state.game.toy.slide) return toy.cancelSlide();
  return state.game.tree.current ? toy.correctMove() : setUp();
}

function catchUpWithOtherTabs() {
  update(refreshPreferences);
  refreshSets().catch(() => {});
}

/** @param {boolean} isLink */
const recordText = async (isLink) => (await ask("record", { ...wholeGame(state.game), is_link: isLink })).record;

async function copyLink() {
  const tree = structuredClone(state.game.tree); // The game may go on before the server answers.
  const link = new URL(linkOf(await recordText(true), tree), location.href);
  try {
    await navigator.clipboard.writeText(link.href);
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
  "open-editor": setUp,
  "open-paste": openPaste,
  "open-toy": openNewToyGame,
  "open-looks": openOwnSets,
  "set-open": openOwnSets,
  "set-turn": () => actions.setSetting("turned", (state.settings.turned + 1) % 4),
  "toy-next": goOnOnToy,
  "toy-other": correctOrCancel,
  "open-games": openEarlierGames,
  "preview-play": () => actions.play(state.previewed),
  "preview-close": () => actions.preview(null),
  undo: actions.undo,
  redo,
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
  download: async () => download("game.txt", await recordText(false)),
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
  byId(id).addEventListener("click", actions.reporting(action));
}
for (const box of byId("analysis").querySelectorAll("input")) {
  box.addEventListener("change", () => actions.setSetting(box.id, box.checked));
}
byId("type-move").addEventListener("submit", (event) => {
  event.preventDefault();
  actions.play(byId("typed").value);
  byId("typed").value = "";
});
byId("comment").addEventListener("input", () => actions.setComment(byId("comment").value));
addEventListener("keydown", (event) => {
  const isTyping = /** @type {Element} */ (event.target).closest(
    "dialog, select, textarea, input:not([type=checkbox])",
  );
  if (!keys[event.key] || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key]();
});
addEventListener("click", ignoreDoubleTap, true);
addEventListener("hashchange", arrive);
addEventListener("storage", ({ key }) => /\.(game|settings|newGame|lookDrafts)$/.test(key) && catchUpWithOtherTabs());
document.addEventListener("visibilitychange", catchUpWithOtherTabs);

refreshPreferences();
restoreTab();
for (const listener of [
  toy.syncToy,
  save,
  wantOpening,
  wantDescriptions,
  wantLink,
  runEffects,
  drawBoardView,
  drawAnalysis,
  drawSeats,
  drawMoves,
  drawReview,
  drawToy,
  drawOwnSets,
]) {
  subscribe(listener);
}
arrive();
watchSets();
reopenEditor();
reopenOwnSets();
