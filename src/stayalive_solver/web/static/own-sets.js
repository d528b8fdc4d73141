// The dialog for a person's own sets: the looks that confirm one, its earlier entries, its name and its file.

import { begin } from "./actions.js";
import { ask } from "./api.js";
import { byId, dialogWithForm, download, isOutdated, make, refill, setText } from "./dom.js";
import { Picture } from "./picture.js";
import { retryFailed, want } from "./requests.js";
import { openNewGame } from "./starts.js";
import { state, update } from "./state.js";
import { mendEntry, recordIn } from "./table.js";
import { suspectButtons } from "./table-view.js";
import * as toys from "./toys.js";

const { dialog, fields, complain, open } = dialogWithForm("sets", () => {}, { closesOnSubmit: false });
const picture = new Picture(dialog.querySelector(".picture"), { active: "[data-cell], [data-move]", choose: tap });
let answer = null; // The server's last one, with the `key` of its question.

/** This tab's place in the dialog: { toy, notches, holes, entry }. `entry` is an earlier look that is being shown. */
const draft = () => state.tab.look;
const toy = () => state.toys[draft().toy];
const shownEntry = () => toy().entries.find(({ id }) => id === draft().entry);

function question() {
  const { notches, holes, entry } = draft();
  return { toy: toys.toyFields(toy()), notches, holes, is_earlier: Boolean(entry), turned: state.settings.turned };
}

const isCurrent = () => answer?.key === JSON.stringify(question());

function change(action) {
  complain("");
  update(() => action(draft()));
}

function close() {
  update(() => (state.tab.look = null));
  dialog.close();
}

/** An unfinished look stays with its toy. */
function showToy(id) {
  state.tab.look = { toy: id, notches: null, holes: [], entry: null, ...state.toys[id].draft };
}

function tap(name) {
  if (!draft().notches && !isCurrent()) return;
  change((own) => {
    own.notches ??= answer.notches;
    if (!/[+-]$/.test(name)) {
      own.holes = own.holes.includes(name) ? own.holes.filter((cell) => cell !== name) : [...own.holes, name];
    } else if (!own.entry && toys.pulled(own.notches, name) !== own.notches) {
      own.notches = toys.pulled(own.notches, name);
      own.holes = own.holes.filter((cell) => !toys.isOnLine(cell, name));
    }
    if (!own.entry) toys.changeToy(own.toy, (kept) => (kept.draft = { notches: own.notches, holes: own.holes }));
  });
}

/** In a copied look, only the cells that the person changes become answers. */
function correctLook(entry, holes) {
  const [notches, grid] = entry.look.split(" ");
  const marks = toys.marksOf(grid);
  const isChanged = (cell) => holes.includes(cell) !== "o*".includes(marks[cell]);
  const look = (changed, other) =>
    `${notches} ${toys.gridText(toys.sizeOf(toy()), (cell) => (isChanged(cell) ? changed(cell) : other(cell)))}`;
  const [tapped, old, blank] = [(cell) => (holes.includes(cell) ? "o" : "."), (cell) => marks[cell], () => "?"];
  if (!Object.keys(marks).some(isChanged)) return;
  toys.putEntry(toy().id, { id: entry.id, look: look(entry.isCopied ? blank : tapped, old) });
  if (entry.isCopied) toys.putEntry(toy().id, { id: toys.newId(), look: look(tapped, blank) });
}

function keepLook() {
  if (!isCurrent()) return;
  const grid = toys.gridText(toys.sizeOf(toy()), (cell) => (draft().holes.includes(cell) ? "o" : "."));
  if (!draft().entry && !draft().holes.length && !draft().isEmptyMeant) {
    change((own) => (own.isEmptyMeant = true));
    return complain("No hole is tapped. If you really see none, keep the look once more.");
  }
  change((own) => {
    if (own.entry) correctLook(shownEntry(), own.holes);
    else {
      toys.putEntry(own.toy, { id: toys.newId(), look: `${answer.notches} ${grid}` });
      toys.changeToy(own.toy, (kept) => delete kept.draft);
    }
    showToy(own.toy);
  });
}

function clearLook() {
  change((own) => {
    if (!own.entry) toys.changeToy(own.toy, (kept) => delete kept.draft);
    showToy(own.toy);
  });
}

function showLook({ id, look }) {
  const [notches, grid] = look.split(" ");
  const holes = Object.entries(toys.marksOf(grid)).filter(([, mark]) => "o*".includes(mark));
  change((own) => Object.assign(own, { entry: id, notches, holes: holes.map(([cell]) => cell) }));
  dialog.scrollTop = 0;
}

async function openGame(entry) {
  const { id } = toy();
  const loaded = await ask("load", { record: recordIn(entry), takes_blind: true });
  toys.putEntry(id, { id: entry.id, start: loaded.start, moves: loaded.moves, movers: loaded.movers });
  close();
  begin(loaded, { table: { toy: id, id: entry.id } });
}

/** It is a board file, or else the record of a game. */
async function openFile() {
  const [file] = fields.file.files;
  if (!file) return;
  const bytes = new Uint8Array(await file.slice(0, 65_537).arrayBuffer());
  const text = new TextDecoder({ 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8").decode(bytes);
  const name = file.name.replace(/\.[^.]*$/, "");
  fields.file.value = "";
  if (/^\s*(name|marbles|rows|columns|looks|answers)\s*=/im.test(text) || /\.toml$/i.test(file.name)) {
    const read = (await ask("toy-file", { text, name })).toy;
    return change(() => showToy(toys.addToy(read.name === "my set" ? { ...read, name } : read)));
  }
  const loaded = await ask("load", { record: text, takes_blind: true });
  close();
  begin(loaded);
}

function playOnScreen() {
  const { board } = answer;
  const others = state.sets.filter((own) => own.board !== board.board);
  const kept = { ...board };
  for (let copy = 2; others.some(({ name }) => name === kept.name); copy++) kept.name = `${board.name} (${copy})`;
  update(() => (state.sets = [kept, ...others]));
  close();
  openNewGame(board.board);
}

/** The button then brings it back. */
const toggleRemoved = () => change((own) => toys.changeToy(own.toy, (kept) => (kept.isRemoved = !kept.isRemoved)));

/** What goes wrong is said in the dialog. */
const reporting = (action) => async (value) => {
  try {
    await action(value);
  } catch (error) {
    complain(error.message);
  }
};

function entryItem(entry, number) {
  const words = entry.look
    ? `Look ${number}: ${entry.look.split(" ")[0]}`
    : `Game ${number}: ${entry.moves.length} moves`;
  const show = reporting(() => (entry.look ? showLook : openGame)(entry));
  const toggle = () => change((own) => toys.putEntry(own.toy, { id: entry.id, isRemoved: !entry.isRemoved }));
  return make(
    "li",
    {},
    make("button", { type: "button", onclick: show, disabled: entry.isRemoved }, entry.isRemoved ? "Left out" : words),
    make("button", { type: "button", onclick: toggle }, entry.isRemoved ? "Bring back" : "Leave out"),
  );
}

function drawLists() {
  const { id, entries, name, isRemoved } = toy();
  const listed = Object.values(state.toys).filter((each) => !each.isRemoved || each.id === id);
  if (
    isOutdated(
      fields.set,
      listed.map((each) => [each.id, each.name]),
      id,
    )
  ) {
    const label = (each) => `${each.name} (${toys.sizeOf(each).join("×")})`;
    fields.set.replaceChildren(...listed.map((each) => new Option(label(each), each.id, false, each.id === id)));
  }
  if (document.activeElement !== fields.name) fields.name.value = name;
  setText("set-remove", isRemoved ? "Bring this set back" : "Remove this set");
  if (!isOutdated(byId("set-entries"), entries)) return;
  const isLike = (entry) => (other) => !other.isRemoved && Boolean(other.look) === Boolean(entry.look);
  refill(
    byId("set-entries"),
    entries.map((entry, at) => entryItem(entry, entries.slice(0, at + 1).filter(isLike(entry)).length)),
  );
}

function task() {
  if (draft().entry) return "This is an earlier look. Tap any cell that is wrong.";
  if (answer?.is_confirmed) return "No more looks are needed.";
  return "With no marbles on, set your strips as shown. Then tap every hole.";
}

export function drawOwnSets() {
  const asked = draft() && toy() && question();
  want("toy", asked, async (request) => {
    const found = await request("toy", asked);
    update(() => (answer = { ...found, key: JSON.stringify(asked) }));
  });
  if (!asked) return;
  const failure = state.requests.toy?.error;
  dialog.setAttribute("aria-busy", String(!isCurrent()));
  fields.retry.hidden = !failure;
  if (failure) complain(failure);
  setText("look-task", task());
  setText("look-keep", draft().entry ? "Keep the correction" : "Keep this look");
  setText("look-clear", draft().entry ? "Leave it as it was" : "Clear");
  fields.keep.disabled = fields.save.disabled = !isCurrent();
  fields.screen.disabled = !isCurrent() || !answer.is_confirmed;
  drawLists();
  if (!isCurrent()) return;
  if (isOutdated(dialog, answer.svg)) picture.draw(answer.svg);
  setText("look-knowledge", answer.knowledge);
  const mend = reporting((suspect) => mendEntry(draft().toy, question().toy.entries[suspect.entry].id, suspect));
  if (isOutdated(byId("look-suspects"), answer.suspects))
    refill(byId("look-suspects"), suspectButtons(answer.suspects, mend));
}

export function openOwnSets() {
  update(() => showToy(state.game?.table?.toy ?? toys.keptToys().at(-1)?.id ?? toys.addToy(toys.blankToy(5, 5))));
  open();
}

/** After a reload. */
export const reopenOwnSets = () => draft() && toy() && open();

function addSet() {
  if (!fields.rows.reportValidity() || !fields.columns.reportValidity()) return;
  change(() => showToy(toys.addToy(toys.blankToy(fields.rows.valueAsNumber, fields.columns.valueAsNumber))));
  dialog.scrollTop = 0;
}

const buttons = {
  keep: keepLook,
  clear: clearLook,
  retry: () => change(retryFailed),
  screen: playOnScreen,
  remove: toggleRemoved,
  another: addSet,
  save: () => download(`${toy().name}.toml`, answer.file),
};
for (const [name, action] of Object.entries(buttons)) fields[name].addEventListener("click", reporting(action));
dialog.addEventListener("close", () => dialog.open || close());
fields.file.addEventListener("change", reporting(openFile));
fields.set.addEventListener("change", () => change(() => showToy(fields.set.value)));
fields.name.addEventListener("input", () => {
  const name = fields.name.value.trim();
  if (name) change((own) => toys.changeToy(own.toy, (kept) => (kept.name = name)));
});
