// Draws who sits where, and the button that lets an engine go.

/** @import { State } from "./types.js" */
import { giveSeat, nameSeat } from "./actions.js";
import { byId, isOutdated, make, marble, refill, setText } from "./dom.js";
import {
  areEnginesAlone,
  isCapped,
  isEnded,
  isEnginesTurn,
  nameOf,
  standoffOf,
  strengthOnTurn,
  viewOf,
} from "./queries.js";

/** @param {number} seat @param {string[]} strengths */
function seatRow(seat, strengths) {
  const player = seat + 1;
  const options = [new Option("Person", ""), ...strengths.map((name) => new Option(`Engine: ${name}`, name))];
  const name = { "aria-label": `Name of player ${player}`, placeholder: `Player ${player}`, maxlength: 40 };
  return make(
    "div",
    {},
    marble(player),
    make("input", { ...name, oninput: ({ target }) => nameSeat(seat, target.value) }),
    make(
      "select",
      { "aria-label": `Player ${player}`, onchange: ({ target }) => giveSeat(seat, target.value) },
      ...options,
    ),
  );
}

/** @param {State} state */
function drawEngineBar(state) {
  const isWaiting = Boolean(viewOf(state) && strengthOnTurn(state)) && !isEnded(state);
  const stop =
    isWaiting &&
    (isCapped(state)
      ? `The engines stop at ${state.choices.ply_cap} plies.`
      : standoffOf(state) && "The engines stop here.");
  const isGoing = isWaiting && isEnginesTurn(state);
  const hadFocus = document.activeElement === byId("engine-go");
  byId("engine-bar").hidden = !isWaiting || (isGoing && !areEnginesAlone(state)) || Boolean(state.game.toy?.slide);
  if (hadFocus && byId("engine-bar").hidden) byId("status").focus({ preventScroll: true });
  byId("engine-go").hidden = Boolean(stop);
  setText("engine-text", stop || "");
  if (isWaiting) setText("engine-go", isGoing ? "Pause the engines" : `Let ${nameOf(state, state.view.turn)} move`);
}

/** @param {State} state */
export function drawSeats(state) {
  const [list, players] = [byId("seats"), state.view?.players ?? 0];
  if (!state.choices || !state.game) return;
  if (isOutdated(list, players))
    refill(
      list,
      Array.from({ length: players }, (_, seat) => seatRow(seat, state.choices.strengths)),
    );
  for (const [seat, row] of [...list.children].entries()) {
    const [name, strength] = [row.querySelector("input"), row.querySelector("select")];
    if (name.value !== state.game.seats[seat].name) name.value = state.game.seats[seat].name;
    strength.value = state.game.seats[seat].strength;
  }
  drawEngineBar(state);
}
