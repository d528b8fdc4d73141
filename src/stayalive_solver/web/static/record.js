// Turns the server's reading of a record into a game, and a game back into a record that loses nothing.

import { gameOf } from "./state.js";
import { addLine, goToPly, line, lineEnds, moveText, pathTo, plyOf, treeOf } from "./tree.js";

const HUMAN = "human";

/** A record from the terminal names an engine, and no strength. */
function seatIn(tags, player, { engines }) {
  const [seat, strength] = [tags[`Seat${player}`]?.toLowerCase() ?? HUMAN, tags[`Strength${player}`]];
  const nearest = Object.keys(engines).find((name) => engines[name] === seat) ?? Object.keys(engines)[0];
  return {
    name: tags[`Name${player}`] ?? "",
    strength: seat === HUMAN ? "" : Object.hasOwn(engines, strength) ? strength : nearest,
    engine: seat === HUMAN || strength ? undefined : tags[`Seat${player}`],
  };
}

const isAboutSeats = (tag) => /^(Name|Seat|Strength)[1-4]$/.test(tag);

/** `seats` are for a record that names none. `variation` and `ply` say where the game is opened. */
export function readRecord(answer, { isLive, ply, variation, choices, seats }) {
  const { tags, variations = {} } = answer;
  const tree = treeOf(answer.positions[0], answer.comments[0]);
  const hasSeats = Object.keys(tags).some(isAboutSeats);
  const game = gameOf(tree, isLive, hasSeats ? [1, 2, 3, 4].map((player) => seatIn(tags, player, choices)) : seats);
  const isPlain = ([tag]) => tag !== "Ending" && !isAboutSeats(tag) && !Object.hasOwn(variations, tag);
  game.tags = Object.fromEntries(Object.entries(tags).filter(isPlain));
  const ends = [answer, ...Object.values(variations)].map((each) => {
    addLine(tree, each);
    if (each.tags.Ending) Object.assign(game, { ending: each.tags.Ending, endedAt: tree.current });
    return tree.current;
  });
  tree.current = ends[Number(variation)] ?? ends[0];
  goToPly(tree, ply ?? Infinity);
  return game;
}

function tagsOf({ game, choices }) {
  // The last field of a position has a number for each player.
  const seated = game.seats.slice(0, game.tree.nodes[0].position.split(" ").at(-1).split(",").length);
  const tags = { ...game.tags };
  for (const [seat, { name, strength, engine }] of seated.entries()) {
    tags[`Name${seat + 1}`] = name.trim();
    tags[`Seat${seat + 1}`] = strength ? (engine ?? choices?.engines[strength]) : HUMAN;
    tags[`Strength${seat + 1}`] = !engine && strength;
  }
  return Object.entries(tags).filter(([, value]) => value);
}

// A note of this form is written after a backslash, or it would be read as a tag.
const LIKE_A_TAG = /^\\*\[\s*[A-Za-z]\w*\s+["“”].*["“”]\s*\]$/;

const commentLines = (comment) =>
  comment
    .split(/\r\n|[\n\r\x85\u2028\u2029]/)
    .map((text) => (LIKE_A_TAG.test(text.trim()) ? `# \\${text.trim()}\n` : `# ${text}\n`))
    .join("");
const inQuotes = (text) =>
  JSON.stringify(text).replace(/[\x85\u2028\u2029]/g, (end) => `\\u${end.charCodeAt(0).toString(16).padStart(4, 0)}`);

const tagLine = ([tag, value]) => `\n# [${tag} ${inQuotes(value)}]`;

/** The moves up to `end`. The notes of the nodes in `written` are left out, since an earlier line has them. */
function movesText(game, end, written) {
  const words = pathTo(game.tree, end)
    .slice(1)
    .map((id) => {
      const [{ mark = "", comment }, move] = [game.tree.nodes[id], moveText(game.tree.nodes[id])];
      if (written.has(id)) return `${move} `;
      written.add(id);
      return `${move}${mark} ${comment?.trim() ? commentLines(comment.trim()) : ""}`;
    });
  return words.join("").trimEnd() + (game.endedAt === end ? tagLine(["Ending", game.ending ?? "stand-off"]) : "");
}

/** The main line with its notes and players, and a tag for each variation. */
export function wholeRecord(state) {
  const [{ game }, written] = [state, new Set()];
  const { position, comment, children } = game.tree.nodes[0];
  const [main, ...variations] = lineEnds(game.tree).map((end) => movesText(game, end, written));
  const start = `${game.table?.known ?? ""}${position} ${comment?.trim() ? commentLines(comment.trim()) : ""}`;
  const tags = tagsOf(state);
  let number = 1;
  for (const moves of variations) {
    while (Object.hasOwn(game.tags, `Variation${number}`)) number += 1;
    tags.push([`Variation${number++}`, moves]);
  }
  return `${start}${children.length ? "moves " : ""}${main}`.trimEnd() + tags.map(tagLine).join("");
}

export function linkOf(state) {
  const { tree } = state.game;
  const variation = lineEnds(tree).indexOf(line(tree).at(-1));
  return `#${new URLSearchParams({ game: wholeRecord(state), ply: plyOf(tree), ...(variation && { variation }) })}`;
}

/** The record and the place in it that a link to this page holds, or null. */
export function readLink(text) {
  const link = new URLSearchParams(/^\s*[^\s#]*#(\S*)\s*$/.exec(text)?.[1]);
  const place = { ply: link.get("ply") ?? undefined, variation: link.get("variation") ?? 0 };
  return link.has("game") ? { record: link.get("game"), place } : null;
}
