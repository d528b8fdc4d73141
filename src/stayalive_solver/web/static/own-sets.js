// The dialog for a person's own sets: the looks that confirm one, its earlier entries, its name and its file.

/** @import { Description, Entry, SetName, ShownLook, State, Suspect } from "./types.js" */
import { begin } from "./actions.js";
import { ask } from "./api.js";
import { byId, dialogWithForm, download, isOutdated, make, refill, setText } from "./dom.js";
import { changeEntries, undo } from "./edits.js";
import { setOf } from "./games.js";
import { Picture } from "./picture.js";
import { retryFailed, want } from "./requests.js";
import { describedFor, isOnLine, isUpToDate, keptSets, newSet, refreshSets, write } from "./sets.js";
import { openNewGame } from "./starts.js";
import { newId, state, update } from "./state.js";
import { clashText, suspectButton } from "./toy-view.js";

const LARGEST_FILE = 1_500_000;

const { dialog, fields, complain, open } = dialogWithForm("sets", () => {}, { closesOnSubmit: false });
const picture = new Picture(dialog.querySelector(".picture"), { active: "[data-cell], [data-move]", choose: tap });

/** @type {{ key: string, notches: string, svg: string } | null} The server's last picture. */
let drawn = null;

const look = () => state.tab.look;
const described = () => describedFor(state, "dialog");
const listed = () => state.sets.find(({ id }) => id === look().set.id);

function question() {
  const { set, notches, holes, was } = look();
  return { set, notches, holes, is_earlier: Boolean(was), turned: state.settings.turned, version: listed()?.version };
}

const isCurrent = () => isUpToDate(state, "dialog") && drawn?.key === JSON.stringify(question());

/** Once the set is confirmed, a look that nobody has begun is not asked for. */
const isDone = () => Boolean(described()?.is_confirmed) && !look().was && !look().notches;

/** @param {(look: ShownLook) => unknown} action */
function change(action) {
  complain("");
  update(() => action(look()));
}

/** What goes wrong is said in the dialog.
 * @param {() => unknown} action */
const reporting = (action) => async () => {
  complain("");
  try {
    await action();
  } catch (error) {
    complain(error.message);
  }
};

function close() {
  update(() => (state.tab.look = null));
  dialog.close();
}

/** An unfinished look stays with its set.
 * @param {SetName} set */
function showSet({ id, size }) {
  state.tab.look = {
    set: { id, size },
    id: newId(),
    notches: null,
    holes: [],
    ...structuredClone(state.lookDrafts[id]),
  };
}

/** The notches after a handle is pulled. At its end, a slider stays.
 * @param {string} notches @param {string} move */
function pulled(notches, move) {
  const layers = notches.split("/").map((layer) => [...layer].map(Number));
  const [layer, line] = [layers["rc".indexOf(move[0])], Number(move[1]) - 1];
  layer[line] = Math.max(1, Math.min(3, layer[line] + (move[2] === "+" ? 1 : -1)));
  return layers.map((each) => each.join("")).join("/");
}

/** In an earlier look, a handle mends a notch that was misread, so the holes stay.
 * @param {string} name */
function tap(name) {
  if (!look().notches && !isCurrent()) return;
  change((own) => {
    own.notches ??= drawn.notches;
    if (!/[+-]$/.test(name)) {
      own.holes = own.holes.includes(name) ? own.holes.filter((cell) => cell !== name) : [...own.holes, name];
    } else if (pulled(own.notches, name) !== own.notches) {
      own.notches = pulled(own.notches, name);
      own.holes = own.holes.filter((cell) => own.was || !isOnLine(cell, name));
    }
    if (!own.was) state.lookDrafts[own.set.id] = { id: own.id, notches: own.notches, holes: own.holes };
  });
}

function clearLook() {
  change((own) => {
    if (!own.was) delete state.lookDrafts[own.set.id];
    showSet(own.set);
  });
}

async function keepLook() {
  if (!isCurrent()) return;
  if (isDone()) return playOnScreen();
  const own = look();
  if (!own.was && !own.holes.length && !own.isEmptyMeant) {
    change(() => (own.isEmptyMeant = true));
    return complain("No hole is tapped. If you really see none, keep the look once more.");
  }
  change(() => (own.notches = drawn.notches));
  await changeEntries(own.set, [{ id: own.id, was: own.was, notches: own.notches, holes: own.holes }]);
  if (look() === own) clearLook();
  else if (!own.was) update(() => delete state.lookDrafts[own.set.id]);
}

/** @param {Entry} entry */
function showLook({ id, stamp, notches, holes }) {
  change((own) => Object.assign(own, { id, was: stamp, notches, holes }));
  dialog.scrollTop = 0;
}

/** @param {Entry} entry */
async function openGame({ id }) {
  const loaded = await ask("entry", { set: look().set, entry: id });
  close();
  begin(loaded);
}

/** It is a board file, or else the record of a game. */
async function openFile() {
  const [file] = fields.file.files;
  if (!file) return;
  const bytes = new Uint8Array(await file.slice(0, LARGEST_FILE + 1).arrayBuffer());
  fields.file.value = "";
  if (bytes.length > LARGEST_FILE) throw new Error("that file is larger than the page's limit of 1.5 MB");
  const encoded = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const { set, game } = await ask("file", { name: file.name, bytes: encoded });
  await refreshSets();
  if (set) return change(() => showSet(set));
  close();
  begin(game);
}

function playOnScreen() {
  const { board } = listed();
  close();
  openNewGame(board);
}

/** @param {Entry} entry @param {number} number */
function entryItem(entry, number) {
  const isGame = entry.kind === "game";
  const words = isGame ? `Game ${number}: ${entry.moves} moves` : `Look ${number}: ${entry.notches}`;
  const note = entry.is_left_out ? " (left out)" : entry.kind === "mended" ? " (mended)" : "";
  const toggled = { id: entry.id, was: entry.stamp, is_left_out: !entry.is_left_out };
  const show = reporting(() => (isGame ? openGame : showLook)(entry));
  const toggle = reporting(() => changeEntries(look().set, [toggled]));
  return make(
    "li",
    {},
    make("button", { type: "button", onclick: show, disabled: entry.is_left_out }, words + note),
    make("button", { type: "button", onclick: toggle }, entry.is_left_out ? "Bring back" : "Leave out"),
  );
}

/** @param {Suspect} suspect */
function suspectItem(suspect) {
  const entry = () => described().entries.find(({ id }) => id === suspect.change.id);
  const show = reporting(() => (entry().kind === "game" ? openGame : showLook)(entry()));
  const mend = reporting(async () => {
    if (!isCurrent()) return;
    await changeEntries(look().set, [suspect.change]);
    if (look()?.was) clearLook();
  });
  return make("div", {}, suspectButton(suspect, mend), make("button", { type: "button", onclick: show }, "Show"));
}

/** @param {Description} set */
function drawLists({ id, name, entries, suspects }) {
  const sets = state.sets.filter(({ problem }) => !problem);
  const shown = listed() ? sets : [...sets, { ...look().set, name, is_removed: false }];
  const labels = shown.map((each) => `${each.name} (${each.size.join("×")}${each.is_removed ? ", removed" : ""})`);
  if (isOutdated(fields.set, labels, id)) {
    fields.set.replaceChildren(...shown.map((each, at) => new Option(labels[at], each.id, false, each.id === id)));
  }
  if (document.activeElement !== fields.name) fields.name.value = name;
  if (isOutdated(byId("look-suspects"), suspects)) refill(byId("look-suspects"), suspects.map(suspectItem));
  if (!isOutdated(byId("set-entries"), entries)) return;
  const counts = { game: 0, look: 0 };
  const items = entries.map((entry) => entryItem(entry, ++counts[entry.kind === "game" ? "game" : "look"]));
  refill(byId("set-entries"), items);
}

function task() {
  if (look().was) return "This is an earlier look. Tap any cell or handle that is wrong.";
  if (isDone()) return "Your set is confirmed. No more looks are needed.";
  return "With no marbles on, set your strips as shown. Then tap every hole.";
}

/** @param {State} state */
export function drawOwnSets(state) {
  const asked = look() && !state.writes.waiting && question();
  want("look", asked, async (request) => {
    const found = await request("look", asked);
    update(() => (drawn = { ...found, key: JSON.stringify(asked) }));
  });
  if (!look()) return;
  const [set, failure] = [described(), state.requests.look?.error ?? state.requests["dialog set"]?.error];
  dialog.setAttribute("aria-busy", String(!isCurrent()));
  fields.retry.hidden = !failure;
  if (failure) complain(failure);
  setText("look-task", task());
  setText("look-keep", look().was ? "Keep the correction" : isDone() ? "Play on it on the screen" : "Keep this look");
  setText("look-clear", look().was ? "Leave it as it was" : "Clear");
  setText("set-remove", listed()?.is_removed ? "Bring this set back" : "Remove this set");
  setText(
    "set-problems",
    state.sets
      .map(({ problem }) => problem ?? "")
      .join(" ")
      .trim(),
  );
  fields.keep.disabled = fields.save.disabled = !isCurrent();
  fields.remove.disabled = !listed();
  fields.undo.disabled = state.edits.past.at(-1)?.set?.id !== look().set.id;
  if (!set) return;
  drawLists(set);
  setText("look-knowledge", set.knowledge);
  setText("look-clash", clashText(set));
  setText("set-path", set.path && `It is kept in ${set.path}, which the commands read with --board.`);
  if (isCurrent() && isOutdated(dialog, drawn.svg)) picture.draw(drawn.svg);
}

export function openOwnSets() {
  const { toy } = state.game ?? {};
  update(() => showSet(toy ? setOf(toy) : (keptSets().at(-1) ?? newSet([5, 5]))));
  open();
}

/** After a reload. */
export const reopenOwnSets = () => look() && open();

function addSet() {
  if (!fields.rows.reportValidity() || !fields.columns.reportValidity()) return;
  change(() => showSet(newSet([fields.rows.valueAsNumber, fields.columns.valueAsNumber])));
  dialog.scrollTop = 0;
}

const buttons = {
  keep: keepLook,
  clear: clearLook,
  undo,
  retry: () => change(retryFailed),
  remove: () => write(look().set, { is_removed: !listed().is_removed }),
  another: addSet,
  save: async () => download(`${described().name}.toml`, (await ask("export", { set: look().set })).text),
};
for (const [name, action] of Object.entries(buttons)) fields[name].addEventListener("click", reporting(action));
dialog.addEventListener("close", () => dialog.open || close());
fields.file.addEventListener("change", reporting(openFile));
fields.set.addEventListener("change", () =>
  change((own) => showSet(state.sets.find(({ id }) => id === fields.set.value) ?? own.set)),
);
fields.name.addEventListener(
  "input",
  reporting(() => fields.name.value.trim() && write(look().set, { name: fields.name.value })),
);
