// Sets up any position by clicking, or copies how a real toy stands. The draft outlives a reload.

/** @import { Draft } from "./types.js" */
import { begin } from "./actions.js";
import { ask } from "./api.js";
import { dialogWithForm, make, marble, refill, setText } from "./dom.js";
import { Picture } from "./picture.js";
import { seatsOf } from "./queries.js";
import { isOnLine } from "./sets.js";
import { newId, state, update } from "./state.js";
import { correct } from "./toy.js";

const HOLE = 0; // in place of a player, as what a click puts on a cell
/** @type {Draft} */
let draft;
let edits = Promise.resolve(); // each edit builds on the one before, so they wait in line

/** @param {Draft} edited */
const fieldsOf = (edited) => ({ ...edited, turned: edited.set ? state.settings.turned : 0 });

const { dialog, fields, complain, open } = dialogWithForm("editor", async (_, options) => {
  await edits;
  if (draft.set && !Object.keys(draft.marbles).length) {
    fields.placing.checked = true;
    followMarbles();
  }
  const answer = await ask("edit", fieldsOf(draft), options);
  if (answer.problem) throw new Error(answer.problem);
  if (draft.entry) {
    if (draft.entry !== state.game.toy?.id) throw new Error("another game is open now");
    return correct({ number: 0, new_start: answer.position });
  }
  const loaded = await ask("load", { record: answer.position, set: draft.set }, options);
  const toy = draft.set && { set: draft.set.id, size: draft.set.size, id: newId(), stamp: null, isSynced: false };
  begin({ ...loaded, toy }, { isLive: Boolean(toy), isDealt: Boolean(toy), seats: draft.seats ?? seatsOf(state) });
});
dialog.addEventListener("close", () => dialog.open || update(() => (state.tab.draft = null)));
const picture = new Picture(dialog.querySelector(".picture"), {
  active: "[data-cell], [data-move]",
  choose: (name) => (/[+-]$/.test(name) ? edit(name) : toggle(name)),
});

/** @param {string} [pull] */
function edit(pull = undefined) {
  const edited = draft;
  const keep = () => edited === draft && dialog.open && update(() => (state.tab.draft = draft));
  draft.isPlacing = fields.placing.checked;
  // A start that is being corrected keeps its holes, since it is the notch that was misread.
  if (pull && !draft.entry)
    for (const cell of Object.keys(draft.holes)) if (isOnLine(cell, pull)) delete draft.holes[cell];
  keep();
  const send = async () => {
    const answer = await ask("edit", { ...fieldsOf(edited), pull });
    Object.assign(edited, { notches: answer.notches, open: answer.open });
    keep();
    if (edited !== draft) return;
    if (draft.follows_order) {
      draft.turn = answer.turn;
      /** @type {HTMLInputElement} */ (dialog.querySelectorAll("[name=turn]")[draft.turn - 1]).checked = true;
    }
    picture.draw(answer.svg);
    setText("draft-status", answer.problem ? "" : `This sets up: ${answer.status}.`);
    complain(answer.problem);
  };
  edits = edits.then(send).catch((error) => complain(error.message));
}

/** @param {() => unknown} action */
function change(action) {
  action();
  edit();
}

/** @param {number} seat */
const onGrid = (seat) => Object.values(draft.marbles).filter((each) => each === seat + 1).length;

/** While placing, a marble comes out of its owner's hand, and the server says whose turn that makes it. */
function followMarbles() {
  draft.hand = draft.totals.map((total, seat) => (fields.placing.checked ? Math.max(0, total - onGrid(seat)) : 0));
  draft.follows_order = fields.placing.checked && !draft.isTurnChosen;
  drawRows();
}

/** @param {string} cell */
function toggle(cell) {
  change(() => {
    const isOpen = draft.holes[cell] ? draft.holes[cell] === "o" : draft.open.includes(cell);
    if (draft.owner === HOLE) draft.holes[cell] = isOpen && !draft.marbles[cell] ? "." : "o";
    if (draft.owner === HOLE || draft.marbles[cell] === draft.owner) delete draft.marbles[cell];
    else draft.marbles[cell] = draft.owner;
    followMarbles();
  });
}

/** A click counts even on the button that is checked already, since it fixes that choice.
 * @param {string} name @param {string} label @param {boolean} checked @param {() => unknown} onclick */
const radio = (name, label, checked, onclick) =>
  make("input", { type: "radio", name, "aria-label": label, checked, onclick });

/** @param {number} seat */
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

/** `answer` is the server's first draft. With a `set`, it is of that toy, whose holes are then tapped in too.
 * @param {{ draft: Draft, last_moves: string[] }} answer @param {Pick<Draft, "set" | "entry" | "seats">} place */
export function openEditor(answer, place = {}) {
  draft = { holes: {}, ...answer.draft, ...place, lastMoves: answer.last_moves, open: [], owner: place.set ? HOLE : 1 };
  draft.isPlacing = draft.hand.some(Boolean);
  draft.totals = draft.hand.map((held, seat) => held + onGrid(seat));
  show();
}

export function reopenEditor() {
  draft = state.tab.draft;
  if (draft) show();
}

function show() {
  dialog.dataset.mode = draft.set ? "toy" : "screen";
  setText("editor-title", draft.entry ? "Correct the start" : draft.set ? "Copy your toy" : "Set up a position");
  fields.placing.checked = draft.isPlacing;
  drawRows();
  fields.hole.checked = draft.owner === HOLE;
  dialog.querySelector(".picture").replaceChildren();
  open();
  edit();
}
