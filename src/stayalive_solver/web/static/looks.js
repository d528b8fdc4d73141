// Guides the nine looks at a real set.

import { Latest, ask } from "./api.js";
import { byId, dialogWithForm, download, make, refill } from "./dom.js";
import { Picture } from "./picture.js";

const LOOKS = 9;

/** The text of a file, in the encodings that Windows saves too. */
async function textOf(file) {
  const bytes = new Uint8Array(await file.slice(0, 65_537).arrayBuffer());
  return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8").decode(bytes);
}

export function looksDialog(playOn) {
  const holes = Array.from({ length: LOOKS }, () => new Set());
  let step = 0;
  let conflicts = [];
  let board;

  const found = dialogWithForm("found", () => playOn(board));
  const { dialog, fields, complain, open } = dialogWithForm("looks", async () => {
    try {
      offer(await ask("deduce", { ...seen(), name: fields.title.value, marbles: Number(fields.marbles.value) }));
    } catch (error) {
      conflicts = error.conflicts?.[0] ?? [];
      show();
      throw error;
    }
  });
  const showing = new Latest((error) => complain(error.message));
  const picture = new Picture(dialog.querySelector(".picture"), {
    active: "[data-cell]",
    choose(name) {
      if (/[+-]$/.test(name)) return;
      if (!holes[step].delete(name)) holes[step].add(name);
      show();
    },
  });

  const seen = () => ({ rows: Number(fields.rows.value), columns: Number(fields.columns.value), holes: holes.map((look) => [...look]) });

  function offer(answer) {
    board = answer;
    conflicts = [];
    found.dialog.querySelector("pre").textContent = board.file;
    dialog.close();
    found.open();
  }

  function show(next = step) {
    step = next;
    fields.next.disabled = step === LOOKS - 1;
    fields.finish.classList.toggle("primary", step === LOOKS - 1);
    showing.run(async (signal) => {
      const { svg, instruction, looks } = await ask("look", { ...seen(), step }, signal);
      const clashing = (at) => conflicts.filter(([look]) => String(look) === String(looks[at])).map(([, [row, column]]) => `r${row}c${column}`);
      const button = (_, at) => {
        const state = { "aria-current": String(at === step), class: clashing(at).length ? "conflict" : undefined };
        return make("button", { type: "button", "aria-label": `Look ${at + 1}`, onclick: () => show(at), ...state }, String(at + 1));
      };
      picture.draw(svg);
      picture.mark("conflict", clashing(step));
      refill(byId("look-steps"), looks.map(button));
      byId("instruction").textContent = `Look ${step + 1} of ${LOOKS}, notches (${looks[step].join(", ")}). ${instruction}`;
    });
  }

  fields.next.addEventListener("click", () => show(step + 1));
  for (const side of [fields.rows, fields.columns]) side.addEventListener("change", () => show());
  fields.file.addEventListener("change", async () => {
    try {
      if (fields.file.files.length) offer(await ask("board", { text: await textOf(fields.file.files[0]) }));
    } catch (error) {
      complain(error.message);
    }
    fields.file.value = "";
  });
  found.fields.save.addEventListener("click", () => download("board.toml", board.file));

  return () => {
    open();
    show();
  };
}
