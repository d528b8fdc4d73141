// Draws a real set as large buttons, turned to the player's own side of it.

import { make, marble, refill } from "./dom.js";

const ARROWS = "←↑→↓";

export const cellName = (row, column) => `r${row + 1}c${column + 1}`;

/** The cells over a slide's strip, left to right or top to bottom. */
export function cellsOf(move, grid) {
  const line = Number(move[1]) - 1;
  return move[0] === "r" ? [...grid[0]].map((_, at) => cellName(line, at)) : grid.map((_, at) => cellName(at, line));
}

export const percent = (risk) => `${risk % 1 ? Math.min(99, Math.max(1, Math.round(100 * risk))) : 100 * risk}%`;

/** `mark` is o for a hole, . for a closed cell, ? for one that is yet to be looked at, or a player. */
function cellButton(name, { mark, risk, isAsked, isAdvised, isActive }, choose) {
  const words = { o: "open", ".": "closed", "?": "closed, unless you tap it" }[mark] ?? `player ${mark}'s marble`;
  const face = /\d/.test(mark) ? marble(mark) : make("span", {}, mark === "?" ? "?" : "");
  const attributes = {
    class: [isAsked && "asked", isAdvised && "advised"].filter(Boolean).join(" "),
    "data-cell": name,
    "data-mark": mark,
    "aria-label": `${name}: ${words}${risk ? `, risk ${percent(risk)}` : ""}`,
    disabled: !isActive,
  };
  const badge = risk ? [make("small", {}, percent(risk))] : [];
  return make("button", { type: "button", ...attributes, onclick: () => choose(name) }, face, ...badge);
}

/** A handle sticks out by 0 to 2 notches, on one of the four sides, which count clockwise from the left. */
function handleButton(move, out, side, { isAdvised, isChosen, isLocked, isActive }, choose) {
  const attributes = {
    class: [isAdvised && "advised", isChosen && "asked", isLocked && "locked"].filter(Boolean).join(" "),
    "data-handle": move,
    "data-side": side,
    "data-out": out,
    "aria-label": `${move}, pulled out ${out} of 2 notches${isLocked ? ", locked" : ""}`,
    disabled: !isActive,
  };
  const face = make("span", {}, out ? move.slice(0, 2) : isLocked ? "×" : ARROWS[side]);
  return make("button", { type: "button", ...attributes, onclick: () => choose(move) }, face);
}

/** `cell` and `handle` describe a part by its name. `turned` counts quarter turns clockwise. */
export function drawToy(holder, { notches, turned, cell, handle, choose }) {
  const [rows, columns] = notches.split("/").map((layer) => [...layer].map(Number));
  let size = [rows.length + 2, columns.length + 2];
  let parts = rows.flatMap((_, row) =>
    columns.map((_, column) => {
      const name = cellName(row, column);
      return [row + 1, column + 1, cellButton(name, cell(name, row, column), choose)];
    }),
  );
  const addHandle = (row, column, move, out, side) =>
    parts.push([row, column, handleButton(move, out, (side + turned) % 4, handle(move, out), choose)]);
  rows.forEach((notch, at) => {
    addHandle(at + 1, 0, `r${at + 1}+`, notch - 1, 0);
    addHandle(at + 1, size[1] - 1, `r${at + 1}-`, 3 - notch, 2);
  });
  columns.forEach((notch, at) => {
    addHandle(0, at + 1, `c${at + 1}+`, notch - 1, 1);
    addHandle(size[0] - 1, at + 1, `c${at + 1}-`, 3 - notch, 3);
  });
  parts.push([0, 0, make("small", { class: "corner" }, "r1c1")]);
  for (let turn = 0; turn < turned; turn++) {
    parts = parts.map(([row, column, part]) => [column, size[0] - 1 - row, part]);
    size = [size[1], size[0]];
  }
  for (const [row, column, part] of parts) part.style.gridArea = `${row + 1} / ${column + 1}`;
  holder.style.setProperty("--rows", size[0]);
  holder.style.setProperty("--columns", size[1]);
  refill(
    holder,
    parts.map(([, , part]) => part),
  );
}
