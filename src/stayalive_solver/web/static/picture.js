// Makes the server's SVG respond to the pointer and the keyboard.

const PARTS = "[data-handle], [data-cell]";
const NOTCH = 13;
const nameOf = (part) => part?.dataset?.handle ?? part?.dataset?.cell;

export class Picture {
  #holder;
  #active;

  /** `active` selects the parts that Tab reaches. `choose` and `point` get a part's name, such as r3+.
   * @param {HTMLElement} holder
   * @param {{ active: string, choose: (name: string, event?: MouseEvent) => unknown, point?: (name?: string) => unknown }} handlers */
  constructor(holder, { active, choose, point = () => {} }) {
    this.#holder = holder;
    this.#active = active;
    const named = (event) => nameOf(event.target.closest(PARTS));
    holder.addEventListener("click", (event) => named(event) && choose(named(event), event));
    holder.addEventListener("keydown", (event) => {
      if (named(event) && (event.key === "Enter" || event.key === " ")) {
        event.preventDefault();
        choose(named(event));
      }
    });
    for (const type of ["pointerover", "focusin"]) holder.addEventListener(type, (event) => point(named(event)));
    holder.addEventListener("pointerleave", () => point(undefined));
  }

  #part(name) {
    return /** @type {SVGElement} */ ([...this.#holder.querySelectorAll(PARTS)].find((part) => nameOf(part) === name));
  }

  /** Returns a promise that is kept once the move, if one was played, has been acted out.
   * @param {string} svg @param {import("./types.js").Played | null} played */
  draw(svg, played = null) {
    const focused = this.#holder.contains(document.activeElement) && nameOf(document.activeElement);
    const fallen = (played?.fallen ?? []).map((cell) => [cell, this.#part(cell)?.querySelector("[data-marble]")]);
    const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
    this.#holder.replaceChildren(document.adoptNode(parsed.documentElement));
    for (const part of this.#holder.querySelectorAll(PARTS)) {
      part.setAttribute("role", "button");
      part.setAttribute("tabindex", part.matches(this.#active) ? "0" : "-1");
    }
    if (focused) this.#part(focused)?.focus({ preventScroll: true });
    if (!played || matchMedia("(prefers-reduced-motion: reduce)").matches) return Promise.resolve();
    return Promise.allSettled([...this.#slide(played), ...fallen.map(([cell, marble]) => this.#fall(cell, marble))]);
  }

  #slide({ slider, step }) {
    if (!slider) return [];
    const from = slider.startsWith("r") ? `${NOTCH * step}px 0` : `0 ${NOTCH * step}px`;
    return ["+", "-"].map((end) => this.#part(slider + end).animate({ translate: [from, "0 0"] }, 160).finished);
  }

  async #fall(cell, marble) {
    if (!marble) return;
    marble.classList.add("falling");
    this.#part(cell).append(marble);
    const timing = { delay: 140, duration: 480, easing: "ease-in", fill: "forwards" };
    await marble.animate({ scale: [1, 0.25], opacity: [1, 0] }, timing).finished;
    marble.remove();
  }

  mark(kind, names) {
    for (const part of this.#holder.querySelectorAll(PARTS)) part.classList.toggle(kind, names.includes(nameOf(part)));
  }
}
