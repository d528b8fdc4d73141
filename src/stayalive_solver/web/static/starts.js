// The dialogs for a new game and for pasted text.

import { begin } from "./actions.js";
import { ask } from "./api.js";
import { dialogWithForm } from "./dom.js";
import { readLink } from "./opening.js";
import { allBoards } from "./queries.js";
import { state, update } from "./state.js";

const newGame = dialogWithForm("new", async ({ board, rules, players, marbles, placed }, options) => {
  const numbers = { players: Number(players.value), marbles: Number(marbles.value) };
  const chosen = { board: board.value, rules: rules.value, placed: placed.checked, ...numbers };
  begin(await ask("new", chosen, options), { isLive: true });
  update(() => (state.newGame = chosen));
});

function takeMarbles() {
  newGame.fields.marbles.value = allBoards(state)[newGame.fields.board.selectedIndex].marbles;
}

newGame.fields.board.addEventListener("change", takeMarbles);

/** It offers the last choices again, unless a board is given. */
export function openNewGame(board = undefined) {
  const [{ fields }, boards] = [newGame, allBoards(state)];
  const last = boards.some((each) => each.board === state.newGame?.board) ? state.newGame : null;
  fields.board.replaceChildren(...boards.map((each) => new Option(`${each.name} (${each.size})`, each.board)));
  fields.rules.replaceChildren(...state.choices.rules.map((name) => new Option(name)));
  fields.board.value = board ?? last?.board ?? state.choices.boards[0].board;
  takeMarbles();
  if (last) {
    for (const name of ["rules", "players", ...(board ? [] : ["marbles"])]) fields[name].value = last[name];
    fields.placed.checked = last.placed;
  }
  newGame.open();
}

const paste = dialogWithForm("paste", async ({ record }, options) => {
  const link = readLink(record.value) ?? { record: record.value };
  begin(await ask("load", { record: link.record }, options), { ply: link.ply });
});

export function openPaste() {
  paste.fields.record.value = "";
  paste.open();
}
