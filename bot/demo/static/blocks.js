// Draws the tree that the workspace makes of a message or a view (see layout.py).

import { drawChart } from "./chart.js";
import { el, isWebLink } from "./dom.js";
import { withEmoji } from "./emoji.js";
import { drawInput } from "./inputs.js";

const AS_THEY_ARE = new Set("h3 p strong em s blockquote li hr thead tbody tr".split(" "));

const literal = (tag) => (node, _, press) =>
  el(tag, {}, node.children.map((child) => (child.tag ? draw(child, press) : child)));

const cell = (node, children) =>
  el(node.tag, { "data-align": node.align, "data-nowrap": node.is_wrapped === false }, children);

const DRAWERS = {
  span: literal("span"),
  code: literal("code"),
  pre: literal("pre"),
  th: cell,
  td: cell,
  a: drawLink,
  button: drawButton,
  input: (node) => drawInput(node.block),
  chart: (node) => drawChart(node.children[0], node.chart),
  ol: drawList,
  ul: drawList,
  mention: (_, children) => el("span", { class: "mention" }, children),
  table: (_, children) => el("div", { class: "table", tabindex: 0 }, el("table", {}, children)),
};

/** `press` is called with the action of a button that is clicked. */
export function draw(node, press) {
  if (typeof node === "string") return withEmoji(node);
  const children = node.children.map((child) => draw(child, press));
  if (node.tag in DRAWERS) return DRAWERS[node.tag](node, children, press);
  return AS_THEY_ARE.has(node.tag) ? el(node.tag, {}, children) : el("div", { class: node.tag }, children);
}

function drawList({ tag, start, indent = 0 }, children) {
  const list = el(tag, { start }, children);
  list.style.marginLeft = `${indent * 1.5}em`;
  return list;
}

function drawLink({ href }, children) {
  if (!isWebLink(href)) return el("span", {}, children);
  return el("a", { href, target: "_blank", rel: "noopener noreferrer" }, children);
}

function drawButton({ action }, children, press) {
  async function onclick({ currentTarget: button }) {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    await press(action);
    button.ariaBusy = null;
  }
  return el("button", { type: "button", class: `button ${action.style ?? ""}`, "data-action": action.action_id, onclick }, children);
}
