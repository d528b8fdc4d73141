// Asks the server for whatever the state lacks.

import { leavePosition } from "./actions.js";
import * as queries from "./queries.js";
import { want } from "./requests.js";
import { state, update } from "./state.js";
import { add, here, moveText, promote, proofOf, recordOf } from "./tree.js";

const { analysisOf, isEnginesTurn, keyOf, pictureOptions, standoffOf, subjectOf, toyIn, viewOf, wantsAnalysis } =
  queries;
const ANALYSIS_SECONDS = [1, 5, 20]; // then it offers to think longer
const LONGER_SECONDS = 30;
const ENGINE_PAUSE_MS = 700;
const READING_MS = 2200; // for a person to read about one engine's move before the next engine's

export const hasMoreRounds = () => state.round < ANALYSIS_SECONDS.length || state.keepsThinking;

const isDrawnWith = (answer, options) => JSON.stringify(answer?.options) === JSON.stringify(options);

function wantView(tree, options) {
  const { parent, move } = here(tree);
  const isThere = isDrawnWith(viewOf(state), options) && state.view.played?.move === move;
  const fields = { ...subjectOf(state, parent), move: move && moveText(here(tree)), ...options };
  want("view", !isThere && fields, async (ask) => {
    const view = await ask("view", fields);
    update(() => {
      state.view = { ...view, options, key: keyOf(state) };
      if (state.game.table) state.game.table.known = view.known;
      const { book } = view;
      if (book)
        here(tree).proof ??= { winner: book.winner ?? 0, line: [book.move], moves: { [book.move]: book.winner ?? 0 } };
    });
  });
}

async function makeMove(ask, move, isByPerson = false) {
  const [{ tree, table }, { turn }, options] = [state.game, state.view, pictureOptions(state)];
  const view = await ask("view", { ...subjectOf(state), move, ...options });
  update(() => {
    leavePosition();
    if (table)
      table.slide = view.asks && { ...view.asks, shows: [...view.asks.expected].fill("?"), isEngines: !isByPerson };
    if (view.asks) return;
    const newest = tree.last;
    add(tree, view.played.step_text ?? view.played.move, turn, table ? undefined : view.position);
    if (table) promote(tree);
    if (isByPerson) state.game.done.push({ id: tree.current, isNew: tree.last > newest });
    state.game.undone = [];
    state.view = { ...view, options, key: keyOf(state), isNew: true };
    state.game.isLive = true;
  });
}

/** The picture of a slide whose line is being entered. */
function wantSlide(tree, options) {
  const slide = state.game.table?.slide;
  const subject = slide && subjectOf(state, slide.corrects ? here(tree).parent : tree.current);
  const fields = slide && { ...subject, move: slide.move, shows: slide.shows.join(""), ...options };
  if (!slide) state.slideView = null;
  want("slide", fields, async (ask) => {
    const slideView = await ask("slide", fields);
    update(() => (state.slideView = slideView));
  });
}

function wantMove() {
  const { move } = state;
  want("move", move, async (ask) => {
    try {
      await makeMove(ask, move.text, true);
    } catch (error) {
      if (!error.isRefusal) throw error;
      update(() => Object.assign(state, { move: null, message: { text: error.message } }));
    }
  });
}

function wantEngine(tree) {
  const isReady = isEnginesTurn(state) && standoffOf(state) === null && !state.game.table?.slide;
  const { seats } = state.game;
  const fields = isReady && { ...subjectOf(state), strength: seats[state.view.turn - 1].strength };
  const isAfterEngine = isReady && seats[here(tree).mover - 1]?.strength && !queries.areEnginesAlone(state);
  want("engine", fields && { ...fields, node: tree.current }, async (ask, signal) => {
    const [{ move }] = await Promise.all([
      ask("move", fields),
      new Promise((done) => setTimeout(done, isAfterEngine ? READING_MS : ENGINE_PAUSE_MS)),
    ]);
    signal.throwIfAborted();
    await makeMove(ask, move);
  });
}

function wantStandoff(tree) {
  const record = standoffOf(state) === undefined && recordOf(tree);
  want("standoff", record, async (ask) => {
    const { notice } = await ask("standoff", { record, ...toyIn(state) });
    update(() => (state.standoff = { record, notice }));
  });
}

const isSettled = ({ outcome, winner }) => winner !== null || outcome === "draw";

/** It is kept with the position, so that a busy server cannot take back what the page has shown. */
function proofIn(analysis) {
  if (!isSettled(analysis)) return undefined;
  const moves = Object.fromEntries(analysis.values.filter(isSettled).map(({ move, winner }) => [move, winner ?? 0]));
  return { winner: analysis.winner ?? 0, moves, line: analysis.line[0] in moves ? analysis.line : [] };
}

function wantAnalysis(tree, options) {
  const known = analysisOf(state);
  const isFirst = !isDrawnWith(known, options);
  const goesOn = !isFirst && !known.is_complete && hasMoreRounds() && !document.hidden && !state.reviewing;
  const seconds = isFirst ? ANALYSIS_SECONDS[0] : (ANALYSIS_SECONDS[state.round] ?? LONGER_SECONDS);
  const fields = { ...subjectOf(state), ...options, seconds };
  const { parent, move } = here(tree);
  const isOnScreen = !state.game.table;
  want("analysis", wantsAnalysis(state) && (isFirst || goesOn) && { ...fields, round: state.round }, async (ask) => {
    const previous = move && `${tree.nodes[parent].position} moves ${move}`;
    const analysis = await ask("analyse", { ...fields, ...(isOnScreen && { proof: proofOf(tree), previous }) });
    update(() => {
      Object.assign(state, { analysis: { ...analysis, options, key: keyOf(state) }, round: state.round + 1 });
      if (isOnScreen) here(state.game.tree).proof = proofIn(analysis);
    });
  });
}

function wantReview(tree) {
  const { reviewing } = state;
  if (reviewing && reviewing.record !== recordOf(tree)) update(() => (state.reviewing = null));
  want("review", state.reviewing, async (ask) => {
    const review = await ask("review", { ...reviewing, ...toyIn(state) });
    update(() => {
      state.game.review = { ...review, record: reviewing.record };
      state.reviewing = null;
    });
  });
}

export function runEffects() {
  if (!state.game || !state.choices) return;
  const [{ tree }, options] = [state.game, pictureOptions(state)];
  wantView(tree, options);
  wantSlide(tree, options);
  wantMove();
  wantStandoff(tree);
  wantEngine(tree);
  wantAnalysis(tree, options);
  wantReview(tree);
}
