// Guides the nine looks at a real set.

import { ask } from "./api.js";
import { byId, dialogWithForm, download, isOutdated, make, refill, setText } from "./dom.js";
import { Picture } from "./picture.js";
import { retryFailed, want } from "./requests.js";
import { openNewGame } from "./starts.js";
import { blankLooks, LOOKS, state, update } from "./state.js";

const dialog = byId("looks");
const fields = dialog.querySelector("form").elements;
let shown; // the server's picture of the current look
let problem; // why the looks make no board, with the sightings to check
let doubted = null; // the sighting that the person went back to check
let board;

function change(action) {
  update(({ looks }) => action(looks));
}

function show(step) {
  update(({ looks }) => {
    Object.assign(looks, { step, isOpen: true, visited: [...new Set([...looks.visited, step])] });
  });
}

function seen() {
  const { rows, columns, holes, name, marbles } = state.looks;
  return { rows, columns, holes, name, marbles };
}

const picture = new Picture(dialog.querySelector(".picture"), {
  active: "[data-cell]",
  choose(cell) {
    if (/[+-]$/.test(cell)) return;
    change(
      ({ holes, step }) =>
        (holes[step] = holes[step].includes(cell)
          ? holes[step].filter((each) => each !== cell)
          : [...holes[step], cell]),
    );
  },
});

const found = dialogWithForm("found", () => openNewGame(board.board));

/** The board is kept at once, so that closing the dialog loses nothing. */
function offer({ doubts = [], ...answer }, replaced = null) {
  const others = state.sets.filter((own) => own.board !== answer.board && own.board !== replaced);
  board = { ...answer };
  for (let copy = 2; others.some(({ name }) => name === board.name); copy++) board.name = `${answer.name} (${copy})`;
  problem = null;
  update(() => {
    state.sets = [board, ...others];
    if (replaced && state.newGame?.board === replaced) state.newGame.board = board.board;
    state.looks.isOpen = false;
  });
  const goBack = (step, cell) => () => {
    doubted = { step, cell };
    found.dialog.close();
    show(step);
  };
  const button = ({ step, cell }) => {
    const mark = state.looks.holes[step].includes(cell) ? "a hole" : "closed";
    return make("button", { type: "button", onclick: goBack(step, cell) }, `look ${step + 1}: ${cell} is ${mark}`);
  };
  found.dialog.querySelector("pre").textContent = board.file;
  byId("doubts").hidden = doubts.length === 0;
  byId("doubt-list").replaceChildren(...doubts.map(button));
  found.fields.back.onclick = goBack(state.looks.step);
  found.open();
}

function problemOf(error) {
  const sighting = ([look, [row, column]]) => ({
    step: shown.looks.findIndex((each) => String(each) === String(look)),
    cell: `r${row}c${column}`,
  });
  return { text: error.message, sightings: (error.conflicts?.[0] ?? []).map(sighting), of: JSON.stringify(seen()) };
}

/** Enter goes on to the next look that is still to be seen, and after the last to the board. */
async function goOn() {
  const { step, visited } = state.looks;
  const next =
    step < LOOKS - 1 && visited.length < LOOKS
      ? step + 1
      : [...Array(LOOKS).keys()].find((each) => !visited.includes(each));
  if (next !== undefined) return show(next);
  try {
    offer(await ask("deduce", seen()), state.looks.board);
    change((looks) => (looks.board = board.board));
  } catch (error) {
    problem = problemOf(error);
    show(problem.sightings[0]?.step ?? step);
  }
}

function clear() {
  change((looks) => {
    const { step, holes, cleared } = looks;
    const isUndo = cleared?.step === step;
    looks.cleared = isUndo ? null : { step, holes: holes[step] };
    holes[step] = isUndo ? cleared.holes : [];
  });
}

/** The looks at the first set are kept, and pressing it again brings them back. */
function startAnother() {
  const { before, ...current } = state.looks;
  [problem, doubted] = [null, null];
  update(() => (state.looks = { ...(before ?? blankLooks()), before: current, isOpen: true }));
}

/** The text of a file, in the encodings that Windows saves too. */
async function textOf(file) {
  const bytes = new Uint8Array(await file.slice(0, 65_537).arrayBuffer());
  return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8").decode(bytes);
}

async function openFile() {
  const [file] = fields.file.files;
  try {
    if (file) offer(await ask("board", { text: await textOf(file), name: file.name.replace(/\.[^.]*$/, "") }));
  } catch (error) {
    update(() => (problem = problemOf(error)));
  }
  fields.file.value = "";
}

function askForLook({ looks }) {
  const look = { ...seen(), step: looks.step };
  want("look", looks.isOpen && look, async (request) => {
    const answer = await request("look", look);
    update(() => (shown = { ...answer, step: look.step }));
  });
  // A problem is looked at again after each change, so that it goes once it is mended.
  const isStale = looks.isOpen && problem && problem.of !== JSON.stringify(seen());
  want("recheck", isStale && seen(), async (request, signal) => {
    const still = await request("deduce", seen()).then(() => null, problemOf);
    if (!signal.aborted) update(() => (problem = still));
  });
}

export function drawLooks() {
  const { looks, requests } = state;
  askForLook(state);
  if (looks.isOpen !== dialog.open) dialog[looks.isOpen ? "showModal" : "close"]();
  if (!looks.isOpen) return;
  for (const name of ["rows", "columns", "name", "marbles"]) {
    if (document.activeElement !== fields[name]) fields[name].value = looks[name];
  }
  const clashing = (step) => (problem?.sightings ?? []).filter((each) => each.step === step).map(({ cell }) => cell);
  const button = (_, step) => {
    const kind = clashing(step).length ? "conflict" : looks.visited.includes(step) ? "visited" : undefined;
    const attributes = {
      type: "button",
      class: kind,
      "aria-label": `Look ${step + 1}`,
      "aria-current": String(step === looks.step),
    };
    return make("button", { ...attributes, onclick: () => show(step) }, String(step + 1));
  };
  if (isOutdated(byId("look-steps"), looks.step, looks.visited, problem))
    refill(byId("look-steps"), looks.holes.map(button));
  const hasFailed = requests.look?.status === "failed";
  setText("look-problem", hasFailed ? requests.look.error : problem?.text);
  fields.retry.hidden = !hasFailed;
  fields.back.disabled = looks.step === 0;
  setText("look-next", looks.visited.length < LOOKS ? "Next look" : "Work out my board");
  setText("look-clear", looks.cleared?.step === looks.step ? "Undo clear" : "Clear");
  setText("look-afresh", looks.before ? "Switch to the other set" : "Start another set");
  if (!shown) return;
  if (isOutdated(dialog, shown.svg)) picture.draw(shown.svg);
  picture.mark("conflict", [...clashing(shown.step), doubted?.step === shown.step && doubted.cell]);
  setText("instruction", `Look ${shown.step + 1} of ${LOOKS}. ${shown.instruction}`);
}

export const openLooks = () => show(state.looks.step);

const close = () => state.looks.isOpen && update(({ looks }) => (looks.isOpen = false));
dialog.addEventListener("close", () => dialog.open || close());
dialog.querySelector("[data-close]").addEventListener("click", close);
dialog.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  goOn();
});
for (const name of ["rows", "columns", "name", "marbles"]) {
  const field = fields[name];
  field.addEventListener(
    "input",
    () =>
      field.checkValidity() && change((looks) => (looks[name] = name === "name" ? field.value : Number(field.value))),
  );
}
// Enter in a field would submit the form, and so skip a look.
dialog.addEventListener(
  "keydown",
  (event) => event.key === "Enter" && event.target.matches("input:not([type=file])") && event.preventDefault(),
);
fields.afresh.addEventListener("click", startAnother);
fields.back.addEventListener("click", () => show(state.looks.step - 1));
fields.clear.addEventListener("click", clear);
fields.retry.addEventListener("click", retryFailed);
fields.file.addEventListener("change", openFile);
found.fields.save.addEventListener("click", () => download("board.toml", board.file));
