// Sets up any position by clicking.

import { ask } from "./api.js";
import { dialogWithForm, make, marble } from "./dom.js";
import { Picture } from "./picture.js";

export function editorDialog(begin) {
  let draft, answer;
  let edits = Promise.resolve(); // each edit builds on the one before, so they wait in line

  const { dialog, fields, complain, open } = dialogWithForm("editor", async () => {
    await edits;
    if (answer.problem) throw new Error(answer.problem);
    begin(await ask("load", { record: answer.position }));
  });
  const picture = new Picture(dialog.querySelector(".picture"), {
    active: "[data-cell], [data-move]",
    choose: (name) => (/[+-]$/.test(name) ? edit(name) : toggle(name)),
  });

  function edit(pull = undefined) {
    const send = async () => {
      answer = await ask("edit", { ...draft, pull });
      draft.notches = answer.notches;
      picture.draw(answer.svg);
      complain(answer.problem);
    };
    edits = edits.then(send).catch((error) => complain(error.message));
  }

  function change(action) {
    action();
    edit();
  }

  function toggle(cell) {
    const owner = Number(fields.owner.value);
    change(() => (draft.marbles[cell] === owner ? delete draft.marbles[cell] : (draft.marbles[cell] = owner)));
  }

  function row(seat, lastMoves) {
    const player = seat + 1;
    const radio = (name, label, checked, onchange = () => {}) =>
      make("input", { type: "radio", name, value: player, "aria-label": label, checked, onchange });
    const last = make("select", { "aria-label": `Player ${player} moved last` }, new Option("nothing", ""), ...lastMoves.map((name) => new Option(name)));
    const hand = make("input", { type: "number", min: 0, max: 64, value: draft.hand[seat], "aria-label": `Player ${player} has in hand` });
    last.value = draft.last[seat] ?? "";
    last.addEventListener("change", () => change(() => (draft.last[seat] = last.value || null)));
    hand.addEventListener("input", () => change(() => (draft.hand[seat] = Number(hand.value))));
    const owner = make("label", {}, radio("owner", `Add marbles of player ${player}`, seat === 0), marble(player));
    const turn = radio("turn", `Player ${player} is to move`, draft.turn === player, () => change(() => (draft.turn = player)));
    return make("tr", {}, ...[owner, turn, last, hand].map((control) => make("td", {}, control)));
  }

  fields.clear.addEventListener("click", () => change(() => (draft.marbles = {})));

  return async (position) => {
    const start = await ask("draft", { position });
    draft = start.draft;
    // An empty board is opened to copy a toy in mid-game, where nothing is left in hand.
    if (Object.keys(draft.marbles).length === 0) draft.hand.fill(0);
    dialog.querySelector("tbody").replaceChildren(...draft.hand.map((_, seat) => row(seat, start.last_moves)));
    open();
    edit();
  };
}
