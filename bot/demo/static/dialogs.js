// The modal dialog that holds one of the app's forms.

import { el } from "./dom.js";

export function openDialog({ title, body, submit, close = "Cancel", onsubmit }) {
  const dialog = el("dialog", { "aria-label": title, onclose: () => dialog.remove() },
    el("form", { method: "dialog", onsubmit },
      el("h2", {}, title),
      el("div", { class: "scroll" }, body),
      el("footer", {},
        el("button", { type: "button", class: "button", onclick: () => dialog.close() }, close),
        submit && el("button", { class: "button primary" }, submit))));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
