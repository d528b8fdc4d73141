// The dialogs for a new game and for pasted text.

import { ask } from "./api.js";
import { dialogWithForm } from "./dom.js";

export function newGameDialog(choices, begin) {
  const { fields, open } = dialogWithForm("new", async ({ board, rules, players, marbles, placed }) => {
    const numbers = { players: Number(players.value), marbles: Number(marbles.value) };
    begin(await ask("new", { board: board.value, rules: rules.value, placed: placed.checked, ...numbers }));
  });
  const takeMarbles = () => (fields.marbles.value = choices.boards[fields.board.selectedIndex].marbles);
  const listBoards = () => {
    fields.board.replaceChildren(...choices.boards.map(({ board, name, size }) => new Option(`${name} (${size})`, board)));
    takeMarbles();
  };
  fields.rules.replaceChildren(...choices.rules.map((name) => new Option(name)));
  fields.board.addEventListener("change", takeMarbles);
  listBoards();
  return (ownBoard = undefined) => {
    if (ownBoard) {
      choices.boards.unshift(ownBoard);
      listBoards();
    }
    open();
  };
}

export function pasteDialog(begin) {
  return dialogWithForm("paste", async ({ record }) => begin(await ask("load", { record: record.value }))).open;
}
