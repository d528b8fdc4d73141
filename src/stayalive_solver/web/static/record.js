// Turns the server's reading of a record into a game, and a game back into a record that loses nothing.

import { gameOf } from "./state.js";
import { goToPly, line, plyOf, treeOf } from "./tree.js";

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

/** The game, and the seats if its record has any. */
export function readRecord(answer, { isLive, ply, choices }) {
  const { Ending: ending, ...tags } = answer.tags;
  const game = gameOf(treeOf(answer), isLive);
  game.tags = Object.fromEntries(Object.entries(tags).filter(([tag]) => !isAboutSeats(tag)));
  if (ending) Object.assign(game, { ending, endedAt: game.tree.current });
  goToPly(game.tree, ply ?? Infinity);
  const hasSeats = Object.keys(tags).some(isAboutSeats);
  return { game, seats: hasSeats ? [1, 2, 3, 4].map((player) => seatIn(tags, player, choices)) : null };
}

function tagsOf({ game, seats, choices }, ids) {
  // The last field of a position has a number for each player.
  const seated = seats.slice(0, game.tree.nodes[0].position.split(" ").at(-1).split(",").length);
  const tags = { ...game.tags, Ending: game.endedAt === ids.at(-1) && (game.ending ?? "stand-off") };
  for (const [seat, { name, strength, engine }] of seated.entries()) {
    tags[`Name${seat + 1}`] = name.trim();
    tags[`Seat${seat + 1}`] = strength ? (engine ?? choices?.engines[strength]) : HUMAN;
    tags[`Strength${seat + 1}`] = !engine && strength;
  }
  return Object.entries(tags).filter(([, value]) => value);
}

const commentLines = (comment) =>
  comment
    .split(/\r\n|[\n\r\x85\u2028\u2029]/)
    .map((text) => `# ${text}\n`)
    .join("");
const inQuotes = (text) =>
  JSON.stringify(text).replace(/[\x85\u2028\u2029]/g, (end) => `\\u${end.charCodeAt(0).toString(16).padStart(4, 0)}`);

/** The current line, with its comments, marks, players and ending. */
export function wholeRecord(state) {
  const { nodes } = state.game.tree;
  const ids = line(state.game.tree);
  const words = ids.map((id, ply) => {
    const { position, move, mark = "", comment } = nodes[id];
    const text = ply === 0 ? position : `${ply === 1 ? "moves " : ""}${move}${mark}`;
    return comment?.trim() ? `${text} ${commentLines(comment.trim())}` : `${text} `;
  });
  const tags = tagsOf(state, ids).map(([tag, value]) => `\n# [${tag} ${inQuotes(value)}]`);
  return words.join("").trimEnd() + tags.join("");
}

export const linkOf = (state) => `#${new URLSearchParams({ game: wholeRecord(state), ply: plyOf(state.game.tree) })}`;

/** The record and the ply that a link to this page holds, or null. */
export function readLink(text) {
  const link = new URLSearchParams(/^\s*[^\s#]*#(\S*)\s*$/.exec(text)?.[1]);
  return link.has("game") ? { record: link.get("game"), ply: link.get("ply") ?? undefined } : null;
}
