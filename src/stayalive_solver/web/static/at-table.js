// "At the table": follows a game on a real set, advises moves, and learns the set's holes.

import { begin } from "./actions.js";
import { ask } from "./api.js";
import { byId, download, isOutdated, make, marble, refill, setText } from "./dom.js";
import { retryFailed, want } from "./requests.js";
import { openNewGame } from "./starts.js";
import { state, update } from "./state.js";
import { storedByName } from "./storage.js";
import { cellsOf, drawToy } from "./at-table-grid.js";
import { blankDraft, blankSet, entry, entryOf, fromNineLooks, gridOf, pull, startOf } from "./at-table-model.js";

const dialog = byId("looks");
const fields = dialog.querySelector("form").elements;
const answers = {}; // The server's last answer on each route, with the `key` of its question.
let slide = null; // The slide that is being entered: { move, shows }.
let tool = "o"; // What a tap puts on a cell while setting up.
let problem = null;
let isSending = false;

const mode = () => (state.toy.isLooking ? "look" : entry(state).game ? "play" : "setup");
const draft = () => entry(state)[mode()];
const gameQuestion = ({ set, game }) => game && { set, ...game };

function questions() {
  const table = gameQuestion(entry(state));
  const set = table ? answerTo("table", table)?.set : entry(state).set;
  const isOver = table && Object.keys(answerTo("table", table)?.legal ?? {}).length === 0;
  return {
    table,
    set: mode() !== "play" && set && { set, notches: draft().notches },
    advise: mode() === "play" && !isOver && table,
  };
}

const answerTo = (route, question) => (answers[route]?.key === JSON.stringify(question) ? answers[route] : null);
const current = (route) => answerTo(route, questions()[route]);
const shown = () => current(mode() === "play" ? "table" : "set");

function change(action) {
  [problem, slide] = [null, null];
  update(() => action(entry(state), state.toy));
}

/** A change is kept only if the server finds that some board fits it, so a slip loses nothing. */
async function changeIfPossible(changed) {
  if (isSending) return;
  isSending = true;
  const [before, after] = [entry(state), { ...entry(state), ...changed }];
  const [route, question] = after.game ? ["table", gameQuestion(after)] : ["set", { set: after.set, notches: null }];
  try {
    const answer = { ...(await ask(route, question)), key: JSON.stringify(question) };
    answers[route] = answer;
    change(() => Object.assign(before, changed));
  } catch (error) {
    // The page wrote that text itself, so the place in it would mean nothing to the person.
    update(() => (problem = error.message.replace(/^at '.*?': (move \d+: )?/, "")));
  }
  isSending = false;
}

const play = (move) => changeIfPossible({ game: { ...entry(state).game, moves: [...entry(state).game.moves, move] } });

function chooseInGame(name, { legal, grid }) {
  if (/[+-]$/.test(name)) slide = { move: name, shows: [...legal[name].shows] };
  else if (!slide) return play(name);
  else {
    const at = cellsOf(slide.move, grid).indexOf(name);
    slide.shows[at] = slide.shows[at] === "o" ? "." : "o";
  }
  update(() => (problem = null));
}

function chooseInDraft(name, { notches, grid }) {
  change(() => {
    const own = draft();
    own.notches ??= notches;
    if (/[+-]$/.test(name)) return pull(own, own.notches, name, cellsOf(name, grid));
    const mark = mode() === "look" ? "o" : tool;
    own.marks[name] = (own.marks[name] ?? grid[name[1] - 1][name[3] - 1]) === mark ? "." : mark;
  });
}

function goOn() {
  const own = entry(state);
  if (!shown()) return;
  if (mode() === "look") {
    const looks = [...own.set.looks, `${shown().notches} ${gridOf(own.look, shown())}`];
    changeIfPossible({ set: { ...own.set, looks }, look: blankDraft() });
  } else if (mode() === "setup") {
    const [players, turn] = [Number(fields.players.value), Number(fields.turn.value)];
    const start = startOf(own, shown(), { players, turn, isPlacing: fields.placing.checked, last: fields.last.value });
    changeIfPossible({ game: { start, moves: [] } });
  } else if (slide) play(`${slide.move}:${slide.shows.join("").replaceAll("?", ".")}`);
  else if (current("advise")) chooseInGame(current("advise").move, shown());
}

function undo() {
  const wasSliding = slide;
  change((own) => {
    if (wasSliding) return;
    if (mode() === "look") {
      if (Object.keys(own.look.marks).length) own.look.marks = {};
      else if (own.set.looks.length) reopenLook(own, own.set.looks.length - 1);
    } else if (own.game?.moves.length) own.game.moves.pop();
    else if (own.game) own.game = null;
    else if (own.earlier) Object.assign(own, own.earlier, { earlier: null });
  });
}

/** The look leaves the set and goes back on the grid, to be corrected and kept again. */
function reopenLook(own, at) {
  const [notches, grid] = own.set.looks.splice(at, 1)[0].split(" ");
  const marks = grid.split("/").flatMap((line, row) => [...line].map((mark, to) => [`r${row + 1}c${to + 1}`, mark]));
  own.look = { notches, marks: Object.fromEntries(marks) };
  state.toy.isLooking = true;
}

/** What the last game showed joins the set. The strips are taken to be where it left them. */
function newGame() {
  const table = current("table");
  change((own, toy) => {
    toy.isLooking = false;
    if (!own.game) return;
    own.earlier = { set: own.set, game: own.game };
    Object.assign(own, { set: table?.set ?? own.set, game: null, setup: blankDraft(table?.notches) });
  });
}

function addSet(set) {
  document.activeElement.blur(); // A field that has the focus is not redrawn.
  change((_, toy) => (toy.at = toy.entries.push(entryOf(set)) - 1));
}

async function openFile() {
  const [file] = fields.file.files;
  try {
    const bytes = new Uint8Array(await file.slice(0, 65_537).arrayBuffer());
    const text = new TextDecoder({ 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8").decode(bytes);
    addSet((await ask("set-file", { text, name: file.name.replace(/\.[^.]*$/, "") })).set);
  } catch (error) {
    if (file) update(() => (problem = error.message));
  }
  fields.file.value = "";
}

async function openAnalysis() {
  const { board, position } = (mode() === "play" && current("table")) || shown();
  const others = state.sets.filter((own) => own.board !== board.board);
  const kept = { ...board };
  for (let copy = 2; others.some(({ name }) => name === kept.name); copy++) kept.name = `${board.name} (${copy})`;
  change((_, toy) => {
    state.sets = [kept, ...others];
    toy.isOpen = false;
  });
  if (position) begin(await ask("load", { record: position }));
  else openNewGame(board.board);
}

function drawDraft({ notches, grid }, isCurrent) {
  const cell = (name, row, column) => {
    const mark = draft().marks[name] ?? grid[row][column];
    return { mark: mark === "?" && mode() === "setup" ? "." : mark, isActive: isCurrent };
  };
  const handle = (_, out) => ({ isActive: isCurrent && out < 2 });
  return { notches, cell, handle, choose: (name) => chooseInDraft(name, shown()) };
}

function drawGame({ notches, grid, marbles, legal, locked }, isCurrent) {
  const advised = current("advise")?.move;
  const [line, { risks = {} } = {}] = [slide ? cellsOf(slide.move, grid) : [], legal[slide?.move ?? advised]];
  const cell = (name, row, column) => {
    const mark = line.includes(name) ? slide.shows[line.indexOf(name)] : grid[row][column];
    return {
      mark: mark === "o" ? mark : (marbles[name] ?? mark),
      risk: mark !== "o" && risks[name],
      isAsked: line.includes(name) && legal[slide.move].shows[line.indexOf(name)] === "?",
      isAdvised: name === advised,
      isActive: isCurrent && (line.includes(name) || name in legal),
    };
  };
  const handle = (move) => ({
    isAdvised: move === advised,
    isChosen: move === slide?.move,
    isLocked: locked.includes(move.slice(0, 2)),
    isActive: isCurrent && move in legal,
  });
  const moved = { notches, marks: {} };
  if (slide) pull(moved, notches, slide.move, []);
  return { notches: moved.notches, cell, handle, choose: (name) => chooseInGame(name, shown()) };
}

/** The instruction, the line under the grid, and the main button's label. */
function words(view) {
  if (mode() === "setup") {
    return ["Copy your toy: pull the handles to match it, then tap its holes and marbles.", "", "Start"];
  }
  if (mode() === "look") {
    return view?.board
      ? ["To check for a slip, set the strips any way you like, and compare.", "", "Keep this look"]
      : [
          "Take the marbles off, and set the strips as shown. Tap each ? that you can see through.",
          "",
          "Keep this look",
        ];
  }
  const advice = current("advise");
  if (!view) return ["", "", "Wait"];
  if (slide) {
    const isKnown = !view.legal[slide.move].shows.includes("?");
    const task = isKnown ? "This line is known already." : "Tap each framed cell that is now open.";
    return [`Player ${view.turn} slides ${slide.move}. ${task}`, view.legal[slide.move].words, "Confirm"];
  }
  const status = [...view.events, view.status].join("; ");
  if (!advice) return [status, Object.keys(view.legal).length ? "Thinking…" : "", "Take the advice"];
  const isRisky = Object.values(view.legal[advice.move].risks).some(Boolean);
  const risks = isRisky ? "The red figures are its chances of dropping each marble." : "It drops no marble.";
  const marked = /[+-]$/.test(advice.move) ? "pull the yellow handle" : "place on the yellow cell";
  return [status, `Advice: ${marked}, ${advice.move} (${advice.verdict}). ${risks}`, "Take the advice"];
}

function drawOptions({ set }) {
  const players = Number(fields.players.value);
  const pick = (mark) => () => update(() => (tool = mark));
  const button = (mark) =>
    make(
      "button",
      { type: "button", "data-tool": mark, "aria-pressed": String(mark === tool), onclick: pick(mark) },
      mark === "o" ? "Hole" : marble(mark),
    );
  if (isOutdated(byId("toy-tools"), tool, players))
    refill(byId("toy-tools"), [..."o1234".slice(0, players + 1)].map(button));
  const sliders = [...set.rows.map((_, at) => `r${at + 1}`), ...set.columns.map((_, at) => `c${at + 1}`)];
  if (isOutdated(fields.last, sliders)) {
    fields.last.replaceChildren(new Option("none", ""), ...sliders.map((name) => new Option(name)));
  }
  fields.turn.disabled = fields.last.disabled = fields.placing.checked;
}

function drawSet({ set, game }) {
  const { entries, at } = state.toy;
  if (
    isOutdated(
      fields.set,
      entries.map((each) => each.set.name),
      at,
    )
  ) {
    fields.set.replaceChildren(...entries.map((each, index) => new Option(each.set.name, index, false, index === at)));
  }
  const values = { ...set, rows: set.rows.length, columns: set.columns.length };
  for (const name of ["rows", "columns", "name", "marbles"]) {
    if (document.activeElement !== fields[name]) fields[name].value = values[name];
  }
  // A change of size would lose what is known.
  fields.rows.disabled = fields.columns.disabled = Boolean(game || set.looks.length || /[xo]/.test(set.rows));
  const reopen = (index) => () => change((own) => reopenLook(own, index));
  const item = (look, index) => make("button", { type: "button", onclick: reopen(index) }, look.split(" ")[0]);
  if (isOutdated(byId("toy-looks"), set.looks)) refill(byId("toy-looks"), set.looks.map(item));
  byId("toy-earlier").hidden = set.looks.length === 0;
}

export function drawAtTable() {
  const { toy, requests } = state;
  for (const route of ["table", "set", "advise"]) {
    const question = toy.isOpen && questions()[route];
    want(`toy-${route}`, question, async (request) => {
      const answer = answerTo(route, question) ?? (await request(route, question));
      update(() => (answers[route] = { ...answer, key: JSON.stringify(question) }));
    });
  }
  if (toy.isOpen !== dialog.open) dialog[toy.isOpen ? "showModal" : "close"]();
  if (!toy.isOpen) return;
  const [view, isPlaying] = [shown(), mode() === "play"];
  const failed = ["table", "set", "advise"].map((route) => requests[`toy-${route}`]).find((each) => each?.error);
  const [task, note, label] = words(view);
  dialog.dataset.mode = mode();
  dialog.setAttribute("aria-busy", String(!view));
  for (const [id, text] of Object.entries({ task, note, next: label, problem: problem ?? failed?.error })) {
    setText(`toy-${id}`, text);
  }
  setText("toy-looking", toy.isLooking ? "Back to the game" : view?.board ? "Check the set" : "Settle the set");
  if (view) setText("toy-knowledge", view.knowledge);
  fields.retry.hidden = !failed;
  fields.analyse.hidden = !view?.board;
  byId("toy-next").disabled = !view || (isPlaying && !slide && !current("advise"));
  drawOptions(entry(state));
  drawSet(entry(state));
  const drawn = view ?? answers[isPlaying ? "table" : "set"];
  if (drawn && isOutdated(byId("toy"), drawn.key, !view, mode(), draft(), slide, current("advise"), toy.turned)) {
    drawToy(byId("toy"), { ...(isPlaying ? drawGame : drawDraft)(drawn, Boolean(view)), turned: toy.turned });
  }
}

export function openAtTable({ isLooking }) {
  const { toy } = state;
  if (!toy.entries.length) toy.entries = fromNineLooks(storedByName("looks"));
  if (!toy.entries.length) toy.entries = [entryOf(blankSet(5, 5))];
  change(() => Object.assign(toy, { isOpen: true, isLooking }));
}

const close = () => state.toy.isOpen && change((_, toy) => (toy.isOpen = false));
dialog.addEventListener("close", () => dialog.open || close());
dialog.querySelector("form").addEventListener("submit", (event) => event.preventDefault());
const buttons = {
  close,
  undo,
  next: goOn,
  again: newGame,
  retry: retryFailed,
  analyse: openAnalysis,
  rotate: () => update(({ toy }) => (toy.turned = (toy.turned + 1) % 4)),
  looking: () => change((_, toy) => (toy.isLooking = !toy.isLooking)),
  another: () => addSet(blankSet(5, 5, { name: `my set ${state.toy.entries.length + 1}` })),
  save: () => shown() && download("board.toml", shown().file),
  record: () => current("table") && download("game.txt", current("table").record),
};
for (const [name, action] of Object.entries(buttons)) fields[name].addEventListener("click", action);
for (const name of ["players", "placing"]) fields[name].addEventListener("change", () => change(() => (tool = "o")));
fields.file.addEventListener("change", openFile);
fields.set.addEventListener("change", () => change((_, toy) => (toy.at = Number(fields.set.value))));
for (const name of ["rows", "columns", "name", "marbles"]) {
  fields[name].addEventListener("input", () => {
    if (!fields[name].checkValidity()) return;
    change((own) => {
      if (name === "name" || name === "marbles") own.set[name] = fields[name].valueAsNumber || fields[name].value;
      else
        Object.assign(
          own,
          entryOf(blankSet(fields.rows.valueAsNumber || 5, fields.columns.valueAsNumber || 5, own.set)),
        );
    });
  });
}
