// Small helpers. Text always goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

export const marble = (player) => make("span", { class: "marble", "data-player": player }, String(player));

/** Replace a list's items, and keep the keyboard's focus at the same place in it. */
export function refill(list, items) {
  const controls = () => [...list.querySelectorAll("button, select")];
  const focused = controls().indexOf(document.activeElement);
  list.replaceChildren(...items);
  controls()[focused]?.focus({ preventScroll: true });
}

export function download(name, text) {
  const url = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  make("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 10_000);
}

/** A dialog whose form calls `submit`, and stays open to show what that throws. */
export function dialogWithForm(id, submit) {
  const dialog = byId(id);
  const form = dialog.querySelector("form");
  const complain = (text) => dialog.querySelector(".problem")?.replaceChildren(text ?? "");
  dialog.querySelector("[data-close]")?.addEventListener("click", () => dialog.close());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await submit(form.elements);
      dialog.close();
    } catch (error) {
      complain(error.message);
    }
  });
  const open = () => {
    complain("");
    dialog.showModal();
  };
  return { dialog, fields: form.elements, complain, open };
}
