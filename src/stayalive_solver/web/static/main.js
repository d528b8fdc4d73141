// Keeps the board, the analysis and the engines in step with the game.

import { Latest, ask } from "./api.js";
import { byId, download } from "./dom.js";
import { editorDialog } from "./editor.js";
import { Game } from "./game.js";
import { looksDialog } from "./looks.js";
import { showAnalysis, showMoves, showSeats, showStandoff, showStatus, showWaiting, tell } from "./panels.js";
import { Picture } from "./picture.js";
import { newGameDialog, pasteDialog } from "./starts.js";

const ANALYSIS_SECONDS = [1, 10]; // a quick answer, and then a deeper one if that left estimates
const ENGINE_PAUSE_MS = 350;
const ASK_AGAIN_PLIES = 20; // after Play on, in a stand-off
const SLOW_MS = 3000;

const report = (error) => tell(error.message);
const pause = (ms) => new Promise((done) => setTimeout(done, ms));
const choices = await ask("choices");
const seats = ["", "", "", ""]; // an engine's strength, or nothing for a person
const [moving, thinking, reviewing] = [new Latest(report), new Latest(report), new Latest(report)];
const picture = new Picture(byId("board"), { active: "[data-move]", choose: play, point });
let game, view, bestMove;

const aboutPosition = () => ({ position: game.position, patterns: byId("patterns").checked });

function point(move) {
  picture.mark("doomed", (byId("hints").checked && view?.drops[move]) || []);
}

function begin(answer, ply = undefined) {
  reviewing.cancel();
  game = new Game(answer, ply);
  refresh();
}

function goTo(ply) {
  game.goTo(ply);
  refresh();
}

function refresh() {
  thinking.cancel();
  moving.run(async (signal) => display(await ask("view", aboutPosition(), signal)));
}

/** An illegal move changes nothing, and the server says which rule forbids it. */
function play(move) {
  if (view?.position !== game.position) return;
  moving.run(async (signal) => {
    const next = await ask("view", { ...aboutPosition(), move }, signal);
    reviewing.cancel();
    game.add(next.played.move, view.turn, next.position);
    display(next);
  });
}

function display(next) {
  [view, bestMove] = [next, undefined];
  const acted = picture.draw(view.svg, view.played);
  tell("");
  showStandoff(null);
  showStatus(view, choices.boards.find(({ board }) => board === view.board_text)?.name);
  showSeats(seats, view.players, choices.strengths, changeSeat);
  showMoves(game, goTo);
  shownFragment = `#${game.fragment}`;
  history.replaceState(null, "", shownFragment);
  thinking.run((signal) => think(acted, signal));
}

function changeSeat(seat, strength) {
  seats[seat] = strength;
  refresh();
}

async function think(acted, signal) {
  const strength = game.isAtEnd && seats[view.turn - 1];
  if (view.winner) return showWaiting("The game is over.", false);
  if (game.isEnded) return showWaiting(`The game ended in a stand-off, shared by players ${new Intl.ListFormat("en").format(view.alive.map(String))}.`, false);
  const enginesAlone = view.alive.every((player) => seats[player - 1]);
  if (strength && enginesAlone && game.moves.length >= choices.ply_cap) return showWaiting(`The engines stop at ${choices.ply_cap} plies.`, false);
  if (game.isAtEnd && (enginesAlone || !strength) && game.ply >= game.playedOnAt + ASK_AGAIN_PLIES) {
    showWaiting("…", true);
    const { notice } = await ask("standoff", { record: game.record }, signal);
    showStandoff(notice);
    if (notice && enginesAlone) return showWaiting("The engines stop here.", false);
  }
  if (!strength && !byId("hints").checked) return showWaiting("Hints are off.", false);

  showWaiting(strength ? `Player ${view.turn} is thinking…` : "Analysing…", true);
  const slow = setTimeout(() => signal.aborted || showWaiting("Compiling for this machine. This happens once, and takes about a minute.", true), SLOW_MS);
  const wait = async (request) => {
    const [answer] = await Promise.all([request.finally(() => clearTimeout(slow)), acted]);
    signal.throwIfAborted();
    return answer;
  };
  if (strength) {
    const request = ask("move", { position: game.position, strength }, signal);
    return play((await wait(Promise.all([request, pause(ENGINE_PAUSE_MS)])))[0].move);
  }
  for (const seconds of ANALYSIS_SECONDS) {
    const analysis = await wait(ask("analyse", { ...aboutPosition(), seconds }, signal));
    bestMove = analysis.values[0].move;
    picture.draw(analysis.svg);
    showAnalysis(analysis, !analysis.is_complete && seconds !== ANALYSIS_SECONDS.at(-1), { play, point });
    if (analysis.is_complete) return;
  }
}

function review() {
  reviewing.run(async (signal) => {
    byId("summary").textContent = "Reviewing…";
    game.review = await ask("review", { record: game.record }, signal);
    showMoves(game, goTo);
  });
}

async function copyLink() {
  try {
    await navigator.clipboard.writeText(location.href);
    tell("The link is copied.", true);
  } catch {
    tell("Copy the link from the address bar: it restores this game.", true);
  }
}

let shownFragment;

async function restore() {
  const link = new URLSearchParams(location.hash.slice(1));
  let problem;
  try {
    if (link.has("game")) return begin(await ask("load", { record: link.get("game") }), link.get("ply") ?? undefined);
  } catch (error) {
    problem = error;
  }
  const [{ board, marbles }, rules] = [choices.boards[0], choices.rules[0]];
  game = new Game(await ask("new", { board, marbles, rules, players: 2 }));
  display(await ask("view", aboutPosition()));
  if (problem) tell(`the link cannot be read: ${problem.message}`);
}

const openNew = newGameDialog(choices, begin);
const openEditor = editorDialog(begin);
const actions = {
  "open-new": () => openNew(),
  "open-editor": () => openEditor(game.position),
  "open-paste": pasteDialog(begin),
  "open-looks": looksDialog(openNew),
  first: () => goTo(0),
  back: () => goTo(game.ply - 1),
  forward: () => goTo(game.ply + 1),
  last: () => goTo(Infinity),
  "standoff-end": () => {
    game.endedAt = game.ply;
    refresh();
  },
  "standoff-on": () => {
    game.playedOnAt = game.ply;
    refresh();
  },
  hints: refresh,
  patterns: refresh,
  review,
  download: async () => download("game.txt", (await ask("load", { record: game.record })).record),
  copy: copyLink,
};
const keys = { ArrowLeft: actions.back, ArrowRight: actions.forward, Home: actions.first, End: actions.last, b: () => bestMove && play(bestMove) };

for (const [id, action] of Object.entries(actions)) {
  byId(id).addEventListener("click", () => Promise.resolve().then(action).catch(report));
}
byId("type-move").addEventListener("submit", (event) => {
  event.preventDefault();
  play(byId("typed").value);
  byId("typed").value = "";
});
addEventListener("keydown", (event) => {
  const action = keys[event.key === "B" ? "b" : event.key];
  const isTyping = event.target.closest("dialog, select, #typed");
  if (!action || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", () => location.hash === shownFragment || restore().catch(report));
await restore().catch(report);
