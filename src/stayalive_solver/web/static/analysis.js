// Draws the verdict, the chances, the hints and every move's value.

/** @import { Analysis, State, Value, View } from "./types.js" */
import { choose, point } from "./actions.js";
import { byId, isOutdated, make, refill, setText } from "./dom.js";
import { hasMoreRounds } from "./effects.js";
import * as queries from "./queries.js";

const { analysisOf, setWords, isEnginesTurn, nameOf, viewOf, withNames } = queries;
const HINTS = 3;

/** What stands in place of a verdict.
 * @param {State} state @param {View} view */
function waitingText(state, view) {
  if (!view) return "…";
  if (view.winner) return "The game is over.";
  if (queries.isEnded(state)) return queries.endingText(state);
  if (isEnginesTurn(state)) {
    const hasFailed = [state.requests.engine, state.requests.standoff].some((request) => request?.status === "failed");
    return `player ${view.turn} ${hasFailed ? "could not move." : "is thinking…"}`;
  }
  if (!state.settings.hints) return "Hints are off.";
  return state.requests.analysis?.status === "failed" ? "The analysis failed." : "Analysing…";
}

/** @param {State} state @param {Value} value @param {boolean} isHint */
function moveButton(state, { move, words, outcome, value, explanation }, isHint) {
  const pointing = { onpointerenter: () => point(move), onfocus: () => point(move), onpointerleave: () => point() };
  const why = withNames(state, explanation);
  const parts = [move, make("span", { class: `pill ${outcome}` }, withNames(state, value))];
  if (isHint) parts.splice(0, 1, make("span", {}, make("b", {}, move), ` ${words}`));
  if (isHint) parts.push(make("small", {}, why));
  return make(
    "button",
    {
      title: `${words}. ${why}`,
      "data-move": move,
      class: outcome === "unknown" ? "provisional" : undefined,
      onclick: (event) => choose(move, event),
      ...pointing,
    },
    ...parts,
  );
}

/** @param {State} state @param {number} chance @param {number} seat */
function chanceBar(state, chance, seat) {
  const percent = `${chance === 0 || chance === 1 ? 100 * chance : Math.min(99, Math.max(1, Math.round(100 * chance)))}%`;
  const title = `${nameOf(state, seat + 1)}: ${percent}`;
  const part = make("span", { "data-player": seat + 1, title }, chance < 0.12 ? "" : `${seat + 1}: ${percent}`);
  part.style.flexGrow = String(chance);
  return part;
}

/** @param {State} state @param {Analysis} analysis */
function drawValues(state, analysis) {
  const [values, line] = [analysis?.values ?? [], analysis?.line ?? []];
  const label = values[0]?.outcome === "unknown" ? "Likely line:" : "Best line:";
  byId("line").replaceChildren(
    ...(line.length > 1 ? [label, ...line.flatMap((move) => [" ", make("span", {}, move)])] : []),
  );
  byId("chances").replaceChildren(...(analysis?.chances ?? []).map((chance, seat) => chanceBar(state, chance, seat)));
  byId("chances").setAttribute(
    "aria-label",
    [...byId("chances").querySelectorAll("span")].map((part) => part.title).join(", "),
  );
  refill(
    byId("best"),
    values.slice(0, HINTS).map((value) => moveButton(state, value, true)),
  );
  refill(
    byId("values"),
    values.slice(HINTS).map((value) => moveButton(state, value, false)),
  );
  byId("values").classList.toggle(
    "wide",
    analysis?.chances.length > 2 || values.some(({ outcome }) => outcome === "unknown"),
  );
  byId("legend").hidden = !analysis;
  if (isOutdated(byId("values"), analysis?.key)) byId("values").scrollTop = 0;
}

/** @param {State} state */
export function drawAnalysis(state) {
  if (!state.game) return;
  const view = viewOf(state);
  const analysis = view && analysisOf(state);
  const book = view && queries.wantsAnalysis(state) && view.book;
  const verdict = analysis ?? (book && { ...book, verdict: `${book.verdict}: play ${book.move}` });
  const words = verdict?.verdict ?? waitingText(state, view);
  byId("verdict").className = verdict?.outcome ?? "waiting";
  setWords("verdict", state, words);
  setWords("brief", state, state.settings.hints && !queries.isEnded(state) ? words : "");
  byId("analysis").classList.toggle("off", !state.settings.hints);
  byId("best-key").hidden = !state.settings.hints;
  if (isOutdated(byId("best"), analysis?.key, analysis?.values, state.game?.seats)) drawValues(state, analysis);

  const pointed = analysis?.values.slice(HINTS).find(({ move }) => move === state.pointed);
  const prompt = analysis?.values.length > HINTS ? "Point at a move to see what it does." : "";
  setText("why", pointed ? `${pointed.move}: ${withNames(state, pointed.explanation)}` : prompt);

  const unproved = analysis?.values.filter(({ outcome }) => outcome === "unknown").length;
  const isThinking = [state.requests.analysis, state.requests.engine].some(
    (request) => request && request.status !== "failed",
  );
  byId("analysis").setAttribute("aria-busy", String(isThinking));
  byId("longer").hidden = !unproved || analysis.is_complete;
  setText("unproved", `${unproved} of ${analysis?.values.length} moves are not proved${isThinking ? " yet" : ""}.`);
  byId("think").hidden = hasMoreRounds() && !state.keepsThinking;
  setText("think", state.keepsThinking ? "Stop thinking" : "Think longer");
  for (const box of byId("analysis").querySelectorAll("input")) box.checked = state.settings[box.id];
}
