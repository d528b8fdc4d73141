// Small helpers. Text always goes in as text, never as markup.

/** @typedef {HTMLElement & { disabled: boolean, value: string, placeholder: string }} Part Any element of the page, or a control. */
/** @typedef {Record<string, HTMLInputElement & HTMLSelectElement>} Controls A form's, by name. */

/** @param {string} id */
export const byId = (id) => /** @type {Part} */ (document.getElementById(id));

/** @template {Element} Made
 * @param {Made} element @param {Record<string, any>} attributes @param {(Node | string)[]} children */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

/** @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, any>} attributes @param {...(Node | string)} children */
export const make = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Record<string, any>} attributes @param {...(Node | string)} children */
export const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {number} player */
export const marble = (player) => make("span", { class: "marble", "data-player": player }, String(player));

/** A screen reader reads a live region out whenever it is written to.
 * @param {string} id @param {string} text */
export function setText(id, text) {
  if (byId(id).textContent !== (text ?? "")) byId(id).textContent = text ?? "";
}

const drawnFrom = new WeakMap();

/** Whether an element is to be drawn again, because what it shows has changed.
 * @param {Element} element @param {...unknown} inputs */
export function isOutdated(element, ...inputs) {
  const text = JSON.stringify(inputs);
  if (drawnFrom.get(element) === text) return false;
  drawnFrom.set(element, text);
  return true;
}

/** Replace a list's items, and keep the keyboard's focus at the same place in it. */
export function refill(list, items) {
  const controls = () => [...list.querySelectorAll("button, select, input")];
  const focused = controls().indexOf(document.activeElement);
  list.replaceChildren(...items);
  controls()[focused]?.focus({ preventScroll: true });
}

/** `shown` is the `text` with the players' names. It gets a capital, unless it starts with something that was typed.
 * @param {Element} element @param {string} text @param {string} [shown] */
export function setSentence(element, text, shown = text) {
  const isOurs = /^([a-z]{2,}[ :,;]|a )/.test(text ?? "") && shown.startsWith(text.split(" ")[0]);
  element.classList.toggle("capital", isOurs);
  if (element.textContent !== (shown ?? "")) element.textContent = shown ?? "";
}

/** @param {string} name @param {string} text */
export function download(name, text) {
  const url = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  make("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 10_000);
}

/** A dialog whose form calls `submit`, and stays open to show what that throws. Closing it abandons its requests.
 * @param {string} id @param {(fields: Controls, options: { signal: AbortSignal }) => unknown} submit */
export function dialogWithForm(id, submit, { closesOnSubmit = true } = {}) {
  const dialog = /** @type {HTMLDialogElement} */ (document.getElementById(id));
  const form = dialog.querySelector("form");
  const fields = /** @type {Controls} */ (/** @type {unknown} */ (form.elements));
  const problem = dialog.querySelector(".problem");
  const complain = (text) => problem && setSentence(problem, text);
  let sending = new AbortController();
  dialog.querySelector("[data-close]")?.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => sending.abort());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    sending.abort();
    sending = new AbortController();
    const { signal } = sending;
    try {
      await submit(fields, { signal });
      if (closesOnSubmit) dialog.close();
    } catch (error) {
      if (!signal.aborted) complain(error.message);
    }
  });
  const open = () => {
    complain("");
    if (!dialog.open) dialog.showModal();
  };
  return { dialog, fields, complain, open };
}
