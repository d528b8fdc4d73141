// Asks the server for whatever the state lacks.

/** @import { Analysis, Ask, PictureOptions, Tree, Value } from "./types.js" */
import { review } from "./actions.js";
import { remember } from "./edits.js";
import * as queries from "./queries.js";
import { want } from "./requests.js";
import { leavePosition, state, update } from "./state.js";
import { add, here, line, proofOf } from "./tree.js";

const { analysisOf, isBlind, isEnginesTurn, keyOf, pictureOptions, recordKeyOf, standoffOf, subjectOf, viewOf } =
  queries;

const ANALYSIS_SECONDS = [1, 5, 20]; // then it offers to think longer
const LONGER_SECONDS = 30;
const ENGINE_PAUSE_MS = 700;
const READING_MS = 2200; // for a person to read about one engine's move before the next engine's

export const hasMoreRounds = () => state.round < ANALYSIS_SECONDS.length || state.keepsThinking;

/** @param {{ options: PictureOptions }} answer @param {PictureOptions} options */
const isDrawnWith = (answer, options) => JSON.stringify(answer?.options) === JSON.stringify(options);

/** @param {Tree} tree @param {PictureOptions} options */
function wantView(tree, options) {
  const fields = { ...subjectOf(state), ...options };
  want("view", !isDrawnWith(viewOf(state), options) && { ...fields, key: keyOf(state) }, async (ask) => {
    const view = await ask("view", fields);
    update(() => {
      state.view = { ...view, options, key: keyOf(state) };
      const { book } = view;
      if (book)
        here(tree).proof ??= { winner: book.winner ?? 0, line: [book.move], moves: { [book.move]: book.winner ?? 0 } };
    });
  });
}

/** @param {Ask} ask @param {string} move @param {boolean} [isByPerson] */
async function makeMove(ask, move, isByPerson = false) {
  const [{ tree, toy }, { turn }, options] = [state.game, state.view, pictureOptions(state)];
  const view = await ask("view", { ...subjectOf(state), move, ...options });
  update(() => {
    leavePosition();
    if (toy)
      toy.slide = view.asks && { ...view.asks, shows: [...view.asks.expected].fill("?"), isEngines: !isByPerson };
    if (view.asks) return;
    if (isByPerson || toy) remember();
    else state.edits = { ...state.edits, future: [] };
    add(tree, view.played.step_text, turn, isBlind(state) ? undefined : view.position);
    state.view = { ...view, options, key: keyOf(state), isNew: true };
    state.game.isLive = true;
  });
}

/** The picture of a slide whose line is being entered.
 * @param {Tree} tree @param {PictureOptions} options */
function wantSlide(tree, options) {
  const slide = state.game.toy?.slide?.shows && state.game.toy.slide;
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

/** @param {Tree} tree */
function wantEngine(tree) {
  const isReady = isEnginesTurn(state) && standoffOf(state) === null && !state.game.toy?.slide;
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

function wantStandoff() {
  const record = standoffOf(state) === undefined && recordKeyOf(state);
  want("standoff", record, async (ask) => {
    const { notice } = await ask("standoff", queries.wholeLineOf(state));
    update(() => (state.standoff = { record, notice }));
  });
}

/** @param {Analysis | Value} analysisValue */
const isSettled = ({ outcome, winner }) => winner !== null || outcome === "draw";

/** It is kept with the position, so that a busy server cannot take back what the page has shown.
 * @param {Analysis} analysis */
function proofIn(analysis) {
  if (!isSettled(analysis)) return undefined;
  const moves = Object.fromEntries(analysis.values.filter(isSettled).map(({ move, winner }) => [move, winner ?? 0]));
  return { winner: analysis.winner ?? 0, moves, line: analysis.line[0] in moves ? analysis.line : [] };
}

/** @param {Tree} tree @param {PictureOptions} options */
function wantAnalysis(tree, options) {
  const known = analysisOf(state);
  const isFirst = !isDrawnWith(known, options);
  const goesOn = !isFirst && !known.is_complete && hasMoreRounds() && !document.hidden && !state.reviewing;
  const seconds = isFirst ? ANALYSIS_SECONDS[0] : (ANALYSIS_SECONDS[state.round] ?? LONGER_SECONDS);
  const fields = { ...subjectOf(state), ...options, seconds };
  const isKnown = !isBlind(state);
  want(
    "analysis",
    queries.wantsAnalysis(state) && (isFirst || goesOn) && { ...fields, key: keyOf(state), round: state.round },
    async (ask) => {
      const analysis = await ask("analyse", { ...fields, ...(isKnown && { proof: proofOf(tree) }) });
      update(() => {
        Object.assign(state, { analysis: { ...analysis, options, key: keyOf(state) }, round: state.round + 1 });
        if (isKnown) here(state.game.tree).proof = proofIn(analysis);
      });
    },
  );
}

/** A hidden game ends in its review, which may then look at the secret. */
function wantReview() {
  const { game } = state;
  const hasEnded = Boolean(viewOf(state)?.winner) || queries.isEnded(state);
  if (state.reviewing && state.reviewing.record !== recordKeyOf(state)) update(() => (state.reviewing = null));
  if (game.secret && hasEnded && !state.reviewing && !queries.reviewOf(state)) review();
  const { reviewing } = state;
  want("review", reviewing, async (ask) => {
    const ending = game.endedAt === line(game.tree).at(-1) ? game.ending : null;
    const found = await ask("review", { ...queries.wholeLineOf(state), unsettled: reviewing.unsettled, ending });
    update(() => {
      state.game.review = { ...found, record: reviewing.record };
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
  wantStandoff();
  wantEngine(tree);
  wantAnalysis(tree, options);
  wantReview();
}
