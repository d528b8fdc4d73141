// The dialogs for a new game, for pasted text, and for earlier games.

/** @import { BoardChoice, Game, Size } from "./types.js" */
import { begin, show } from "./actions.js";
import { ask } from "./api.js";
import { byId, dialogWithForm, make, setText } from "./dom.js";
import { openEditor } from "./editor.js";
import { readLink } from "./games.js";
import { allBoards, seatsOf } from "./queries.js";
import { keptSets, newSet } from "./sets.js";
import { state, update } from "./state.js";
import { earlierGames } from "./storage.js";

const NEW_TOYS = { 5: 4, 7: 5 }; // By the side, how many marbles each player gets.
const TOY = "toy:";

/** @typedef {BoardChoice & { isToy?: boolean, id?: string, games?: number }} Choice A toy that is new has no id yet. */

/** @returns {Choice[]} */
const toyChoices = () => [
  ...keptSets().map((set) => ({ ...set, board: TOY + set.id, isToy: true })),
  ...Object.entries(NEW_TOYS).map(([side, marbles]) => {
    const size = /** @type {Size} */ ([Number(side), Number(side)]);
    return { board: TOY + side, name: "a new set", marbles, size, isToy: true };
  }),
];

/** @returns {Choice} */
const chosenBoard = () =>
  [...allBoards(state), ...toyChoices()].find(({ board }) => board === newGame.fields.board.value);

/** The seats stay as they are, unless another opponent is chosen. Then a person plays first, against that.
 * @param {string} strength */
function seatsAgainst(strength) {
  const seats = seatsOf(state);
  return strength === seats[1].strength ? seats : seats.map(({ name }, at) => ({ name, strength: at ? strength : "" }));
}

const newGame = dialogWithForm("new", async (fields, options) => {
  const { board, rules, order, slider, players, marbles, placed, secret, opponent } = fields;
  const chosen = {
    board: board.value,
    rules: [rules, order, slider].map(({ value }) => value).join("+"),
    players: Number(players.value),
    hands: marbles.value,
    placed: placed.checked,
    hidden: secret.checked,
  };
  const [{ isToy, id, size }, seats] = [chosenBoard(), seatsAgainst(opponent.value)];
  if (!isToy) begin(await ask("new", chosen, options), { isLive: true, isDealt: true, seats });
  else {
    const set = id ? { id, size } : newSet(size);
    const answer = await ask("draft", { ...chosen, set }, options);
    chosen.board = TOY + set.id;
    newGame.dialog.close();
    openEditor(answer, { set, seats });
  }
  update(() => (state.newGame = chosen));
});

function takeMarbles() {
  const { marbles, placed, secret, resume } = newGame.fields;
  const { isToy, id, games } = chosenBoard();
  marbles.value = String(chosenBoard().marbles);
  placed.closest("label").hidden = secret.closest("label").hidden = Boolean(isToy);
  resume.hidden = !(isToy && id && games);
  setText("new-title", isToy ? "New game at the table" : "New game");
}

newGame.fields.resume.addEventListener("click", async () => {
  const { id, size } = chosenBoard();
  try {
    begin(await ask("entry", { set: { id, size } }));
    newGame.dialog.close();
  } catch (error) {
    newGame.complain(error.message);
  }
});

/** A built-in board is no secret from anyone who has seen its strips. */
newGame.fields.secret.addEventListener("change", () => {
  const { board, secret } = newGame.fields;
  const random = { travel: "random", classic: "random-7x7" }[board.value];
  if (secret.checked && random) board.value = random;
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

/** Show each part of a rule set's name, such as snake+first-slide-2, in its own list.
 * @param {string} name */
function showRules(name) {
  const [{ rules, order, slider, players }, parts] = [newGame.fields, name.split("+")];
  players.value = String(Math.max(Number(players.value), Number(name.match(/first-slide-(\d)/)?.[1] ?? 1)));
  listFirstSliders();
  for (const list of [rules, order, slider]) {
    const isPart = ({ value }) => value !== "standard" && parts.includes(value);
    list.selectedIndex = Math.max(0, [...list.options].findIndex(isPart));
  }
}

/** It offers the last choices again, unless a board is given.
 * @param {string} board */
function fillNewGame(board) {
  const [{ fields }, boards, toys] = [newGame, allBoards(state), toyChoices()];
  const last = [...boards, ...toys].some((each) => each.board === state.newGame?.board) ? state.newGame : null;
  const group = (label, choices) =>
    make(
      "optgroup",
      { label },
      ...choices.map((each) => new Option(`${each.name} (${each.size.join("×")})`, each.board)),
    );
  fields.board.replaceChildren(group("On the screen", boards), group("At the table, on your own toy", toys));
  const lastOnScreen = boards.find((each) => each.board === last?.board)?.board;
  fields.board.value = board ?? lastOnScreen ?? state.choices.boards[0].board;
  takeMarbles();
  const engines = state.choices.strengths.map((name) => new Option(`Engine: ${name}`, name));
  fields.opponent.replaceChildren(new Option("A person", ""), ...engines);
  fields.opponent.value = seatsOf(state)[1].strength;
  if (last) {
    fields.players.value = String(last.players);
    fields.secret.checked = Boolean(last.hidden);
    if (fields.board.value === last.board) fields.marbles.value = last.hands ?? String(last.marbles);
    fields.placed.checked = last.placed;
  }
  showRules(last?.rules ?? state.choices.rules[0]);
}

const usualToy = () => (keptSets().find(({ id }) => id === state.game?.toy?.set) ?? keptSets().at(-1))?.id;

/** @param {string} [board] */
export function openNewGame(board = undefined) {
  if (!board && state.game?.toy) return openNewToyGame();
  fillNewGame(board);
  newGame.open();
}

export const openNewToyGame = () => openNewGame(TOY + (usualToy() ?? 5));

const paste = dialogWithForm("paste", async ({ record }, options) => {
  const link = readLink(record.value) ?? { record: record.value, place: {} };
  begin(await ask("load", { record: link.record }, options), link.place);
});

export function openPaste() {
  paste.fields.record.value = "";
  paste.open();
}

const games = dialogWithForm("games", () => {});

/** @param {{ game: Game, time: number }} earlier */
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
