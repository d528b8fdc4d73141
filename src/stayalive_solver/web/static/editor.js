// Sets up any position by clicking. The draft lives only as long as the dialog.

import { begin } from "./actions.js";
import { ask } from "./api.js";
import { dialogWithForm, make, marble, refill, setText } from "./dom.js";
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
    if (draft.marbles[cell] === owner) delete draft.marbles[cell];
    else draft.marbles[cell] = owner;
    followMarbles();
  });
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
    radio("owner", `Add marbles of player ${player}`, owner === player, () => (owner = player)),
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

export async function openEditor(position) {
  ({ draft, last_moves: lastMoves } = await ask("draft", { position }));
  owner = 1;
  fields.placing.checked = draft.hand.some(Boolean);
  draft.totals = draft.hand.map((held, seat) => held + onGrid(seat));
  drawRows();
  dialog.querySelector(".picture").replaceChildren();
  open();
  edit();
}
