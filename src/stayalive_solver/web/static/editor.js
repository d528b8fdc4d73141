// Sets up any position by clicking, or copies how a real toy stands. The draft outlives a reload.

import { begin } from "./actions.js";
import { ask } from "./api.js";
import { dialogWithForm, make, marble, refill, setText } from "./dom.js";
import { Picture } from "./picture.js";
import { state, update } from "./state.js";
import { isOnLine, toyFields } from "./toys.js";

const HOLE = 0; // in place of a player, as what a click puts on a cell
let draft;
let edits = Promise.resolve(); // each edit builds on the one before, so they wait in line

const fieldsOf = (edited) => ({
  ...edited,
  ...(edited.toyId && { toy: toyFields(state.toys[edited.toyId]), turned: state.settings.turned }),
});

const { dialog, fields, complain, open } = dialogWithForm("editor", async (_, options) => {
  await edits;
  if (draft.toyId && !Object.keys(draft.marbles).length) {
    fields.placing.checked = true;
    followMarbles();
  }
  const answer = await ask("edit", fieldsOf(draft), options);
  if (answer.problem) throw new Error(answer.problem);
  const loaded = await ask("load", { record: answer.position, takes_blind: true }, options);
  begin(loaded, draft.toyId && { table: { toy: draft.toyId }, isLive: true, isDealt: true });
});
dialog.addEventListener("close", () => dialog.open || update(() => (state.tab.draft = null)));
const picture = new Picture(dialog.querySelector(".picture"), {
  active: "[data-cell], [data-move]",
  choose: (name) => (/[+-]$/.test(name) ? edit(name) : toggle(name)),
});

function edit(pull = undefined) {
  const edited = draft;
  const keep = () => edited === draft && dialog.open && update(() => (state.tab.draft = draft));
  draft.isPlacing = fields.placing.checked;
  if (pull) for (const cell of Object.keys(draft.holes)) if (isOnLine(cell, pull)) delete draft.holes[cell];
  keep();
  const send = async () => {
    const answer = await ask("edit", { ...fieldsOf(edited), pull });
    Object.assign(edited, { notches: answer.notches, open: answer.open });
    keep();
    if (edited !== draft) return;
    if (draft.follows_order) {
      draft.turn = answer.turn;
      dialog.querySelectorAll("[name=turn]")[draft.turn - 1].checked = true;
    }
    picture.draw(answer.svg);
    setText("draft-status", answer.problem ? "" : `This sets up: ${answer.status}.`);
    complain(answer.problem);
  };
  edits = edits.then(send).catch((error) => complain(error.message));
}

function change(action) {
  action();
  edit();
}

const onGrid = (seat) => Object.values(draft.marbles).filter((each) => each === seat + 1).length;

/** While placing, a marble comes out of its owner's hand, and the server says whose turn that makes it. */
function followMarbles() {
  draft.hand = draft.totals.map((total, seat) => (fields.placing.checked ? Math.max(0, total - onGrid(seat)) : 0));
  draft.follows_order = fields.placing.checked && !draft.isTurnChosen;
  drawRows();
}

function toggle(cell) {
  change(() => {
    const isOpen = draft.holes[cell] ? draft.holes[cell] === "o" : draft.open.includes(cell);
    if (draft.owner === HOLE) draft.holes[cell] = isOpen && !draft.marbles[cell] ? "." : "o";
    if (draft.owner === HOLE || draft.marbles[cell] === draft.owner) delete draft.marbles[cell];
    else draft.marbles[cell] = draft.owner;
    followMarbles();
  });
}

const radio = (name, label, checked, onchange) =>
  make("input", { type: "radio", name, "aria-label": label, checked, onchange });

function row(seat) {
  const player = seat + 1;
  const options = [new Option("nothing", ""), ...draft.lastMoves.map((name) => new Option(name))];
  const last = make("select", { "aria-label": `Player ${player} moved last` }, ...options);
  const hand = make("input", {
    type: "number",
    min: 0,
    max: 64,
    value: draft.hand[seat],
    "aria-label": `Player ${player} has in hand`,
  });
  last.value = draft.last[seat] ?? "";
  last.addEventListener("change", () =>
    change(() => {
      draft.last[seat] = last.value || null;
      fields.placing.checked &&= !last.value;
      followMarbles();
    }),
  );
  hand.addEventListener("input", () => {
    fields.placing.checked ||= Number(hand.value) > 0;
    draft.totals[seat] = onGrid(seat) + Number(hand.value);
    change(() => (draft.hand[seat] = Number(hand.value)));
  });
  const adds = make(
    "label",
    {},
    radio("owner", `Add marbles of player ${player}`, draft.owner === player, () =>
      change(() => (draft.owner = player)),
    ),
    marble(player),
  );
  const turn = radio("turn", `Player ${player} is to move`, draft.turn === player, () =>
    change(() => Object.assign(draft, { turn: player, follows_order: false, isTurnChosen: true })),
  );
  return make("tr", {}, ...[adds, turn, last, hand].map((control) => make("td", {}, control)));
}

function drawRows() {
  refill(
    dialog.querySelector("tbody"),
    draft.hand.map((_, seat) => row(seat)),
  );
}

fields.clear.addEventListener("click", () =>
  change(() => {
    draft.marbles = {};
    draft.last.fill(null);
    followMarbles();
  }),
);
fields.placing.addEventListener("change", () => change(followMarbles));

fields.hole.addEventListener("change", () => change(() => (draft.owner = HOLE)));
fields.rotate.addEventListener("click", () => {
  update(({ settings }) => (settings.turned = (settings.turned + 1) % 4));
  edit();
});

/** `answer` is the server's first draft. With `toyId`, it is of that toy, whose holes are then tapped in too. */
export function openEditor(answer, toyId = undefined) {
  draft = { ...answer.draft, lastMoves: answer.last_moves, toyId, holes: {}, open: [], owner: toyId ? HOLE : 1 };
  draft.isPlacing = draft.hand.some(Boolean);
  draft.totals = draft.hand.map((held, seat) => held + onGrid(seat));
  show();
}

export function reopenEditor() {
  draft = state.tab.draft;
  if (draft && (!draft.toyId || state.toys[draft.toyId])) show();
}

function show() {
  dialog.dataset.mode = draft.toyId ? "table" : "screen";
  setText("editor-title", draft.toyId ? "Copy your toy" : "Set up a position");
  fields.placing.checked = draft.isPlacing;
  drawRows();
  fields.hole.checked = draft.owner === HOLE;
  dialog.querySelector(".picture").replaceChildren();
  open();
  edit();
}
