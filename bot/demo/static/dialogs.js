// Modal dialogs: the app's forms, and the question that some buttons ask first.

import { el } from "./dom.js";

export function openDialog({ title, body, submit, close = "Cancel", style = "primary", onsubmit }) {
  const dialog = el("dialog", { "aria-label": title, onclose: () => dialog.remove() },
    el("form", { method: "dialog", ...(onsubmit && { onsubmit }) },
      el("h2", {}, title),
      el("div", { class: "scroll" }, body),
      el("footer", {},
        el("button", { type: "button", class: "button", onclick: () => dialog.close() }, close),
        submit && el("button", { class: `button ${style}`, value: "done" }, submit))));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function confirmFirst({ title, text, confirm, deny, style }) {
  const labels = { title: title.text, submit: confirm.text, close: deny.text };
  const dialog = openDialog({ ...labels, body: el("p", {}, text.text), style });
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "done"));
  });
}
