// Sets up any position by clicking. The draft lives only as long as the dialog.

import { begin } from "./actions.js";
import { ask } from "./api.js";
import { dialogWithForm, make, marble, refill } from "./dom.js";
import { Picture } from "./picture.js";

let draft, lastMoves;
let owner = 1;
let edits = Promise.resolve(); // each edit builds on the one before, so they wait in line

const { dialog, fields, complain, open } = dialogWithForm("editor", async (_, options) => {
  await edits;
  const answer = await ask("edit", draft, options);
  if (answer.problem) throw new Error(answer.problem);
  begin(await ask("load", { record: answer.position }, options));
});
const picture = new Picture(dialog.querySelector(".picture"), {
  active: "[data-cell], [data-move]",
  choose: (name) => (/[+-]$/.test(name) ? edit(name) : toggle(name)),
});

function edit(pull = undefined) {
  const edited = draft;
  const send = async () => {
    const answer = await ask("edit", { ...edited, pull });
    edited.notches = answer.notches;
    if (edited !== draft) return;
    picture.draw(answer.svg);
    complain(answer.problem);
  };
  edits = edits.then(send).catch((error) => complain(error.message));
}

function change(action) {
  action();
  edit();
}

function emptyHands() {
  draft.hand.fill(0);
  drawRows();
}

function toggle(cell) {
  // An empty board gets marbles to copy a toy in mid-game, where nothing is left in hand.
  if (Object.keys(draft.marbles).length === 0 && !draft.hasTypedHands) emptyHands();
  change(() => (draft.marbles[cell] === owner ? delete draft.marbles[cell] : (draft.marbles[cell] = owner)));
}

function row(seat) {
  const player = seat + 1;
  const radio = (name, label, checked, onchange) =>
    make("input", { type: "radio", name, "aria-label": label, checked, onchange });
  const options = [new Option("nothing", ""), ...lastMoves.map((name) => new Option(name))];
  const last = make("select", { "aria-label": `Player ${player} moved last` }, ...options);
  const hand = make("input", {
    type: "number",
    min: 0,
    max: 64,
    value: draft.hand[seat],
    "aria-label": `Player ${player} has in hand`,
  });
  last.value = draft.last[seat] ?? "";
  last.addEventListener("change", () => change(() => (draft.last[seat] = last.value || null)));
  hand.addEventListener("input", () => {
    draft.hasTypedHands = true;
    change(() => (draft.hand[seat] = Number(hand.value)));
  });
  const adds = make(
    "label",
    {},
    radio("owner", `Add marbles of player ${player}`, owner === player, () => (owner = player)),
    marble(player),
  );
  const turn = radio("turn", `Player ${player} is to move`, draft.turn === player, () =>
    change(() => (draft.turn = player)),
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
    emptyHands();
  }),
);

export async function openEditor(position) {
  ({ draft, last_moves: lastMoves } = await ask("draft", { position }));
  owner = 1;
  drawRows();
  dialog.querySelector(".picture").replaceChildren();
  open();
  edit();
}
