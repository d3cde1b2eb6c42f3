// Draws an `input` block as a form field named after its block id.

import { el } from "./dom.js";

export function drawInput({ block_id: name, label, element, hint, optional }) {
  const attributes = { name, required: !optional, maxlength: element.max_length ?? 3000 };
  const field = element.multiline
    ? el("textarea", { ...attributes, rows: 3 }, element.initial_value)
    : el("input", { ...attributes, value: element.initial_value });
  return el("div", { class: "input" },
    el("label", {}, el("span", {}, label.text, optional && el("small", {}, " (optional)")), field),
    hint && el("small", {}, hint.text));
}

export function readInputs(form) {
  return Object.fromEntries([...new FormData(form)].map(([name, text]) => [name, text.replaceAll("\r\n", "\n")]));
}
