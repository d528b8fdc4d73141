// Fills the text beside the board.

import { byId, make, marble, refill } from "./dom.js";

export function tell(text, isNews = false) {
  byId("message").textContent = text;
  byId("message").classList.toggle("news", isNews);
}

export function showStatus(view, boardName) {
  const player = view.winner ?? view.turn;
  byId("mover").dataset.player = byId("mover").textContent = player;
  byId("status-text").textContent = view.status;
  byId("heading").textContent = `board ${boardName ?? view.board}, ${view.rules} rules.`;
  byId("note").textContent = view.note ?? "";
  byId("strips-key").hidden = !byId("patterns").checked;
}

export function showWaiting(text, isBusy) {
  Object.assign(byId("verdict"), { textContent: text, className: "waiting" });
  byId("line").replaceChildren();
  byId("values").replaceChildren();
  byId("legend").hidden = true;
  byId("analysis").setAttribute("aria-busy", isBusy);
}

export function showAnalysis(analysis, isBusy, { play, point }) {
  Object.assign(byId("verdict"), { textContent: analysis.verdict, className: analysis.outcome });
  const label = analysis.outcome === "unknown" ? "Likely line:" : "Best line:";
  byId("line").replaceChildren(label, ...analysis.line.flatMap((move) => [" ", make("span", {}, move)]));
  const row = ({ move, words, outcome, value }) => {
    const pointing = { onpointerenter: () => point(move), onfocus: () => point(move), onpointerleave: () => point() };
    const pill = make("span", { class: `pill ${outcome}` }, value);
    return make("button", { title: words, "data-move": move, onclick: () => play(move), ...pointing }, move, pill);
  };
  byId("values").classList.toggle("wide", analysis.chances.length > 2);
  refill(byId("values"), analysis.values.map(row));
  byId("legend").hidden = false;
  byId("analysis").setAttribute("aria-busy", isBusy);
}

/** With no notice it is hidden. */
export function showStandoff(notice) {
  byId("standoff").hidden = !notice;
  byId("standoff-text").textContent = notice ?? "";
}

export function showSeats(seats, players, strengths, change) {
  const seat = (_, index) => {
    const options = [new Option("Person", ""), ...strengths.map((name) => new Option(`Engine: ${name}`, name))];
    const select = make("select", { "aria-label": `Player ${index + 1}`, onchange: () => change(index, select.value) }, ...options);
    select.value = seats[index];
    return make("label", {}, marble(index + 1), select);
  };
  if (byId("seats").children.length !== players) refill(byId("seats"), Array.from({ length: players }, seat));
}

export function showMoves(game, goTo) {
  const { review } = game;
  const item = (move, index) => {
    const isMistake = review?.moves[index].mistake;
    const attributes = {
      class: isMistake ? "mistake" : undefined,
      title: review?.changes[index],
      "aria-current": String(index + 1 === game.ply),
      onclick: () => goTo(index + 1),
    };
    const label = [make("small", {}, `${index + 1}.`), marble(game.movers[index]), move + (isMistake ? "?" : "")];
    return make("li", {}, make("button", attributes, ...label));
  };
  const comment = ({ number, move, comment }) => {
    const parts = [make("b", {}, `${number}. ${move}`), ` ${comment} (${review.changes[number - 1]})`];
    return make("li", {}, make("button", { onclick: () => goTo(number - 1) }, ...parts));
  };
  refill(byId("moves"), game.moves.map(item));
  refill(byId("comments"), (review?.moves ?? []).filter((move) => move.mistake).map(comment));
  byId("summary").textContent = review?.summary ?? "";
  byId("first").disabled = byId("back").disabled = game.ply === 0;
  byId("last").disabled = byId("forward").disabled = game.isAtEnd;
  byId("review").disabled = game.moves.length === 0;
}
