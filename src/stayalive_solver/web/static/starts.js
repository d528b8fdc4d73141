// The dialogs for a new game, for pasted text, and for earlier games.

import { begin, show } from "./actions.js";
import { ask } from "./api.js";
import { byId, dialogWithForm, make, setText } from "./dom.js";
import { allBoards } from "./queries.js";
import { readLink } from "./record.js";
import { state, update } from "./state.js";
import { earlierGames } from "./storage.js";

const newGame = dialogWithForm("new", async ({ board, rules, players, marbles, placed }, options) => {
  const numbers = { players: Number(players.value), marbles: Number(marbles.value) };
  const chosen = { board: board.value, rules: rules.value, placed: placed.checked, ...numbers };
  begin(await ask("new", chosen, options), { isLive: true });
  update(() => (state.newGame = chosen));
});

let forgotten = null; // the own set that was last deleted, while the dialog is open

function takeMarbles() {
  const { board, marbles, forget } = newGame.fields;
  marbles.value = allBoards(state)[board.selectedIndex].marbles;
  forget.disabled = !forgotten && !state.sets.some((own) => own.board === board.value);
  setText("forget", forgotten ? `Bring back ${forgotten.name}` : "Delete this set");
}

newGame.fields.forget.addEventListener("click", (event) => {
  if (event.detail > 1) return;
  const [restored, { value }] = [forgotten, newGame.fields.board];
  forgotten = restored ? null : state.sets.find((own) => own.board === value);
  update(() => (state.sets = restored ? [restored, ...state.sets] : state.sets.filter((own) => own !== forgotten)));
  fillNewGame(restored?.board);
});

newGame.fields.board.addEventListener("change", takeMarbles);

/** It offers the last choices again, unless a board is given. */
function fillNewGame(board) {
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
}

export function openNewGame(board = undefined) {
  forgotten = null;
  fillNewGame(board);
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

const games = dialogWithForm("games", () => {});

function gameButton({ game, seats, time }) {
  const names = seats.map(({ name }) => name.trim()).filter(Boolean);
  const [{ nodes }, when] = [game.tree, new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })];
  const moves = Object.keys(nodes).length - 1;
  const words = [when, `${moves} ${moves === 1 ? "move" : "moves"}`, ...names].join(", ");
  return make(
    "li",
    {},
    make(
      "button",
      { onclick: () => show({ ...game, isLive: false }, seats) },
      words,
      make("small", {}, nodes[0].position),
    ),
  );
}

export function openEarlierGames() {
  byId("game-list").replaceChildren(...earlierGames().map(gameButton));
  games.open();
}
