// Asks the server for whatever the state lacks.

import { leavePosition } from "./actions.js";
import { analysisOf, isEnginesTurn, standoffOf, viewOf, wantsAnalysis } from "./queries.js";
import { want } from "./requests.js";
import { state, update } from "./state.js";
import { add, here, proofOf, recordOf } from "./tree.js";

const ANALYSIS_SECONDS = [1, 5, 20]; // then it offers to think longer
const LONGER_SECONDS = 30;
const ENGINE_PAUSE_MS = 700;

export const hasMoreRounds = () => state.round < ANALYSIS_SECONDS.length || state.keepsThinking;

function wantView(tree, patterns) {
  const { position, parent, move } = here(tree);
  const isThere = viewOf(state)?.patterns === patterns && state.view.played?.move === move;
  const fields = { position: move ? tree.nodes[parent].position : position, move, patterns };
  want("view", !isThere && fields, async (ask) => {
    const view = await ask("view", fields);
    update(() => {
      state.view = { ...view, patterns };
      const { book } = view;
      if (book)
        here(tree).proof ??= { winner: book.winner ?? 0, line: [book.move], moves: { [book.move]: book.winner ?? 0 } };
    });
  });
}

async function makeMove(ask, move, isByPerson = false) {
  const { tree } = state.game;
  const [{ turn }, { patterns }] = [state.view, state.settings];
  const view = await ask("view", { position: here(tree).position, move, patterns });
  update(() => {
    const newest = tree.last;
    add(tree, view.played.move, turn, view.position);
    if (isByPerson) state.game.done.push({ id: tree.current, isNew: tree.last > newest });
    state.game.undone = [];
    leavePosition();
    state.view = { ...view, patterns, isNew: true };
    state.game.isLive = true;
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
  const isReady = isEnginesTurn(state) && standoffOf(state) === null;
  const fields = isReady && { position: here(tree).position, strength: state.game.seats[state.view.turn - 1].strength };
  want("engine", fields && { ...fields, node: tree.current }, async (ask, signal) => {
    const [{ move }] = await Promise.all([
      ask("move", fields),
      new Promise((done) => setTimeout(done, ENGINE_PAUSE_MS)),
    ]);
    signal.throwIfAborted();
    await makeMove(ask, move);
  });
}

function wantStandoff(tree) {
  const record = standoffOf(state) === undefined && recordOf(tree);
  want("standoff", record, async (ask) => {
    const { notice } = await ask("standoff", { record });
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

function wantAnalysis(tree, patterns) {
  const known = analysisOf(state);
  const isFirst = known?.patterns !== patterns;
  const goesOn = !isFirst && !known.is_complete && hasMoreRounds() && !document.hidden && !state.reviewing;
  const seconds = isFirst ? ANALYSIS_SECONDS[0] : (ANALYSIS_SECONDS[state.round] ?? LONGER_SECONDS);
  const fields = { position: here(tree).position, patterns, seconds };
  want("analysis", wantsAnalysis(state) && (isFirst || goesOn) && { ...fields, round: state.round }, async (ask) => {
    const analysis = await ask("analyse", { ...fields, proof: proofOf(tree) });
    update(() => {
      Object.assign(state, { analysis: { ...analysis, ...fields }, round: state.round + 1 });
      here(state.game.tree).proof = proofIn(analysis);
    });
  });
}

function wantReview(tree) {
  const { reviewing } = state;
  if (reviewing && reviewing.record !== recordOf(tree)) update(() => (state.reviewing = null));
  want("review", state.reviewing, async (ask) => {
    const review = await ask("review", reviewing);
    update(() => {
      state.game.review = { ...review, record: reviewing.record };
      state.reviewing = null;
    });
  });
}

export function runEffects() {
  if (!state.game || !state.choices) return;
  const [{ tree }, { patterns }] = [state.game, state.settings];
  wantView(tree, patterns);
  wantMove();
  wantStandoff(tree);
  wantEngine(tree);
  wantAnalysis(tree, patterns);
  wantReview(tree);
}
