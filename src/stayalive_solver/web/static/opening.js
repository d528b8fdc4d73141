// Finds the game to show when the page opens or its link changes, and keeps that link in step with the game.

/** @import { Ask, State } from "./types.js" */
import { begin, tell } from "./actions.js";
import { moveEarlierSets } from "./earlier-sets.js";
import { linkOf, readLink, wholeGame } from "./games.js";
import { want } from "./requests.js";
import { refreshSets } from "./sets.js";
import { state, update } from "./state.js";
import { gameOfThisTab, lastGame } from "./storage.js";

/** Browsers limit how often a page may change its address. */
const LINK_PAUSE_MS = 350;

/** @type {{ link: ReturnType<typeof readLink>, at: number, isDone?: boolean }} */
let opening;
/** @type {{ key: string, record: string } | null} */
let written = null;
let linkTimer = 0;

/** A link is loaded on top of the game that was there, so that Undo brings that back.
 * @param {Ask} ask */
async function open(ask) {
  const { link } = opening;
  const choices = state.choices ?? (await ask("choices"));
  const problems = state.choices ? [] : await moveEarlierSets(ask);
  await refreshSets();
  const loaded =
    link &&
    (await ask("load", { record: link.record }).catch((error) => {
      if (!error.isRefusal) throw error;
      problems.push(`the link cannot be read: ${error.message}`);
    }));
  update(() => {
    const [own, last] = [state.game ?? gameOfThisTab(), lastGame()];
    Object.assign(state, { choices, game: own ?? (last && { ...last, isLive: false }) });
    if (loaded) begin(loaded, link.place);
    if (loaded) state.tab.link = location.hash;
  });
  if (!state.game) {
    const [{ board, marbles }, rules] = [choices.boards[0], choices.rules[0]];
    begin(await ask("new", { board, marbles, rules, players: 2 }));
  }
  update(() => (opening.isDone = true));
  if (problems.length) tell(problems.join("; "));
}

export const wantOpening = () => want("opening", opening?.at, open);

/** A link that this tab has loaded or written may lag behind its game, so it is not loaded again.
 * @param {HashChangeEvent} [event] */
export function arrive(event = undefined) {
  // The tab may have written its own link over the new one before this event came.
  const hash = event ? new URL(event.newURL).hash : location.hash;
  // A reload keeps the link at which it began, and the tab may have written one more before it ended.
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const isOvertaken = !event && visit?.type === "reload" && hash === state.tab.linkBefore;
  update(() => (opening = { link: hash === state.tab.link || isOvertaken ? null : readLink(hash), at: Date.now() }));
}

function showLink() {
  linkTimer = 0;
  if (!opening.isDone || written?.key !== JSON.stringify(wholeGame(state.game))) return;
  const link = linkOf(written.record, state.game.tree);
  if (link === location.hash) return;
  history.replaceState(null, "", link);
  update(({ tab }) => Object.assign(tab, { link: location.hash, linkBefore: tab.link }));
}

/** @param {State} state */
export function wantLink({ game }) {
  const fields = game && opening.isDone && wholeGame(game);
  want("link", fields, async (ask) => {
    const { record } = await ask("record", { ...fields, is_link: true });
    update(() => (written = { key: JSON.stringify(fields), record }));
  });
  if (fields && !linkTimer) linkTimer = setTimeout(showLink, LINK_PAUSE_MS);
}
