// The dialogs for a new game, for pasted text, and for earlier games.

import { begin, show } from "./actions.js";
import { ask } from "./api.js";
import { byId, dialogWithForm, make, setText } from "./dom.js";
import { openEditor } from "./editor.js";
import { allBoards } from "./queries.js";
import { readLink } from "./record.js";
import { state, update } from "./state.js";
import { earlierGames } from "./storage.js";
import { addToy, blankToy, keptToys, sizeOf, toyFields } from "./toys.js";

const NEW_TOYS = [5, 7];
const TOY = "toy:";

/** A toy that is new has no id yet, and its `board` gives its size. */
const toyChoices = () =>
  [
    ...keptToys().map((toy) => [toy.id, toy]),
    ...NEW_TOYS.map((side) => [side, { ...blankToy(side, side), name: "a new set" }]),
  ].map(([id, toy]) => ({ board: TOY + id, name: toy.name, marbles: toy.marbles, size: sizeOf(toy).join("×"), toy }));

const chosenBoard = () =>
  [...allBoards(state), ...toyChoices()].find(({ board }) => board === newGame.fields.board.value);

const newGame = dialogWithForm("new", async ({ board, rules, order, slider, players, marbles, placed }, options) => {
  const seats = { players: Number(players.value), hands: marbles.value };
  const named = [rules, order, slider].map(({ value }) => value).join("+");
  const chosen = { board: board.value, rules: named, placed: placed.checked, ...seats };
  const { toy } = chosenBoard();
  if (!toy) begin(await ask("new", chosen, options), { isLive: true, isDealt: true });
  else {
    const answer = await ask("draft", { ...chosen, toy: toyFields(toy) }, options);
    const id = toy.id ?? addToy(blankToy(...sizeOf(toy)));
    chosen.board = TOY + id;
    newGame.dialog.close();
    openEditor(answer, id);
  }
  update(() => (state.newGame = chosen));
});

let forgotten = null; // the own set that was last deleted, while the dialog is open

function takeMarbles() {
  const { board, marbles, forget, placed } = newGame.fields;
  marbles.value = chosenBoard().marbles;
  placed.closest("label").hidden = forget.hidden = Boolean(chosenBoard().toy);
  setText("new-title", chosenBoard().toy ? "New game at the table" : "New game");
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

/** Any player may slide first. The choice stays if that player is still there. */
function listFirstSliders() {
  const { players, slider } = newGame.fields;
  const seats = Array.from({ length: Number(players.value) }, (_, seat) => seat + 1);
  const chosen = slider.selectedIndex < seats.length ? Math.max(0, slider.selectedIndex) : 0;
  slider.replaceChildren(...seats.map((player) => new Option(`player ${player}`, `first-slide-${player}`)));
  slider.selectedIndex = chosen;
}

newGame.fields.players.addEventListener("change", listFirstSliders);

/** Show each part of a rule set's name, such as snake+first-slide-2, in its own list. */
function showRules(name) {
  const [{ rules, order, slider, players }, parts] = [newGame.fields, name.split("+")];
  players.value = Math.max(players.value, name.match(/first-slide-(\d)/)?.[1] ?? 1);
  listFirstSliders();
  for (const list of [rules, order, slider]) {
    const isPart = ({ value }) => value !== "standard" && parts.includes(value);
    list.selectedIndex = Math.max(0, [...list.options].findIndex(isPart));
  }
}

/** It offers the last choices again, unless a board is given. */
function fillNewGame(board) {
  const [{ fields }, boards, toys] = [newGame, allBoards(state), toyChoices()];
  const last = [...boards, ...toys].some((each) => each.board === state.newGame?.board) ? state.newGame : null;
  const group = (label, choices) =>
    make("optgroup", { label }, ...choices.map((each) => new Option(`${each.name} (${each.size})`, each.board)));
  fields.board.replaceChildren(group("On the screen", boards), group("At the table, on your own toy", toys));
  const lastOnScreen = boards.find((each) => each.board === last?.board)?.board;
  fields.board.value = board ?? lastOnScreen ?? state.choices.boards[0].board;
  takeMarbles();
  if (last) {
    fields.players.value = last.players;
    if (fields.board.value === last.board) fields.marbles.value = last.hands ?? last.marbles;
    fields.placed.checked = last.placed;
  }
  showRules(last?.rules ?? state.choices.rules[0]);
}

const usualToy = () =>
  [state.game?.table?.toy, keptToys().at(-1)?.id].find((id) => state.toys[id] && !state.toys[id].isRemoved);

export function openNewGame(board = undefined) {
  if (!board && state.game?.table) return openNewTableGame();
  forgotten = null;
  fillNewGame(board);
  newGame.open();
}

export const openNewTableGame = () => openNewGame(TOY + (usualToy() ?? NEW_TOYS[0]));

const paste = dialogWithForm("paste", async ({ record }, options) => {
  const link = readLink(record.value) ?? { record: record.value };
  begin(await ask("load", { record: link.record, takes_blind: true }, options), link.place);
});

export function openPaste() {
  paste.fields.record.value = "";
  paste.open();
}

const games = dialogWithForm("games", () => {});

function gameButton({ game, time }) {
  const names = game.seats.map(({ name }) => name.trim()).filter(Boolean);
  const [{ nodes }, when] = [game.tree, new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })];
  const moves = Object.keys(nodes).length - 1;
  const words = [when, `${moves} ${moves === 1 ? "move" : "moves"}`, ...names].join(", ");
  return make(
    "li",
    {},
    make("button", { onclick: () => show({ ...game, isLive: false }) }, words, make("small", {}, nodes[0].position)),
  );
}

export function openEarlierGames() {
  byId("game-list").replaceChildren(...earlierGames().map(gameButton));
  games.open();
}
