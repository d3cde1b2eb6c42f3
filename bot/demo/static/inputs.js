// Draws an `input` block as a form field named after its block id.

import { el } from "./dom.js";

const FIELDS = {
  plain_text_input: (input, common) => {
    const limits = { minlength: input.min_length, maxlength: input.max_length ?? 3000 };
    const attributes = { ...common, ...limits, placeholder: input.placeholder?.text };
    return input.multiline
      ? el("textarea", { ...attributes, rows: 3 }, input.initial_value)
      : el("input", { ...attributes, value: input.initial_value });
  },
  static_select: (input, common) =>
    el("select", common,
      el("option", { value: "" }, input.placeholder?.text ?? "Choose one"),
      input.options.map(({ value, text }) =>
        el("option", { value, selected: isInitial(input, value) }, text.text))),
  radio_buttons: (input, { name, required }) => choices(input, { type: "radio", name, required }),
  checkboxes: (input, { name }) => choices(input, { type: "checkbox", name }),
};

function isInitial(input, value) {
  return (input.initial_options ?? [input.initial_option]).some((option) => option?.value === value);
}

function choices(input, attributes) {
  return input.options.map(({ value, text }) =>
    el("label", { class: "choice" },
      el("input", { ...attributes, value, checked: isInitial(input, value) }), text.text));
}

export function drawInput({ block_id: name, label, element, hint, optional }) {
  const field = FIELDS[element.type](element, { name, required: !optional });
  const caption = [label.text, optional && el("small", {}, " (optional)")];
  return el("div", { class: "input", "data-block": name },
    Array.isArray(field)
      ? el("fieldset", {}, el("legend", {}, caption), field)
      : el("label", {}, el("span", {}, caption), field),
    hint && el("small", {}, hint.text),
    el("small", { class: "error", role: "alert" }));
}

export function readInputs(form) {
  const data = new FormData(form);
  return Object.fromEntries([...form.querySelectorAll(".input")].map((input) => {
    const name = input.dataset.block;
    const many = input.querySelector("[type=checkbox]");
    return [name, many ? data.getAll(name) : data.get(name)?.replaceAll("\r\n", "\n") ?? null];
  }));
}

export function showErrors(form, errors) {
  for (const input of form.querySelectorAll(".input")) {
    input.querySelector(".error").textContent = errors[input.dataset.block] ?? "";
  }
}
