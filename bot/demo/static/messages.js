// Draws messages, and keeps a list of them up to date without disturbing the reader.

import { draw } from "./blocks.js";
import { $, el } from "./dom.js";
import { withEmoji } from "./emoji.js";
import { act } from "./server.js";

const REACTIONS = {
  "+1": "Good answer",
  "-1": "Bad answer",
  triangular_flag_on_post: "Flag",
  repeat: "Run again",
};
const MARGIN = 8;
const clock = new Intl.DateTimeFormat([], { timeStyle: "short" });
const drawnFrom = new WeakMap();

export const threadLink = (channel, ts) => `/archives/${channel}?thread_ts=${ts}`;

/** Redraws only what changed. A reader who could see the last message is shown the next. */
export function showMessages(pane, messages) {
  const [scroll, log] = [$(".scroll", pane), $(".log", pane)];
  const last = log.lastElementChild;
  const following = !last || last.offsetTop < scroll.scrollTop + scroll.clientHeight;
  const atEnd = scroll.scrollHeight - scroll.scrollTop - scroll.clientHeight < MARGIN;
  const atLast = last && Math.abs(last.offsetTop - MARGIN - scroll.scrollTop) < 2;
  const old = new Map([...log.children].map((article) => [article.dataset.ts, article]));
  let place = null;
  for (const message of messages) {
    const article = refreshed(old.get(message.ts), message);
    if (!article.isConnected) place ? place.after(article) : log.prepend(article);
    old.delete(message.ts);
    place = article;
  }
  old.forEach((article) => article.remove());
  if (!place) return;
  const start = place.offsetTop - MARGIN;
  if (place.dataset.ts === last?.dataset.ts ? atLast : following) scroll.scrollTop = start;
  else if (atEnd) scroll.scrollTop = Math.max(scroll.scrollTop, start);
}

function refreshed(article, message) {
  const source = JSON.stringify(message);
  if (article && drawnFrom.get(article) === source) return article;
  const fresh = drawMessage(message);
  const focused = article?.contains(document.activeElement) && document.activeElement.ariaLabel;
  drawnFrom.set(fresh, source);
  article?.replaceWith(fresh);
  if (focused) [...fresh.querySelectorAll("button")].find((b) => b.ariaLabel === focused)?.focus();
  return fresh;
}

function drawMessage(message) {
  const { ts, author, isApp, ephemeral, deleted } = message;
  const facts = { "data-ts": ts, "data-author": author, "data-testid": ephemeral ? "ephemeral" : "message" };
  const attributes = { class: `message${ephemeral ? " ephemeral" : ""}`, tabindex: -1, ...facts };
  return el("article", { ...attributes, "aria-current": message.highlighted && "true" },
    author === "Footnote"
      ? el("img", { class: "avatar", src: "/static/icon.svg", alt: "" })
      : el("span", { class: "avatar", "aria-hidden": "true" }, author[0]),
    el("div", { class: "content" },
      el("header", {},
        el("strong", {}, author),
        isApp && el("span", { class: "badge" }, "App"),
        el("time", {}, clock.format(ts * 1000)),
        ephemeral && el("span", { class: "private" }, "Only visible to you")),
      deleted
        ? el("p", { class: "deleted" }, "This message was deleted.")
        : [draw(message.body, (action) => act("click", { ts, action })), message.files.map(drawFile)],
      message.reactions.length > 0 && drawReactions(message),
      message.replies > 0 && drawReplies(message)),
    !ephemeral && !deleted && drawToolbar(message));
}

function drawFile({ id, name, size }) {
  const kilobytes = `${Math.ceil(size / 1000).toLocaleString()} kB`;
  return el("a", { class: "file", href: `/page/files/${id}`, download: name, "data-testid": "file" },
    el("span", { class: "kind", "aria-hidden": "true" }, name.split(".").at(-1).slice(0, 4)),
    el("span", {}, el("strong", {}, name), el("small", {}, `${kilobytes} · Download`)));
}

function reactionButton(ts, name, attributes, count) {
  const onclick = () => act("react", { ts, name });
  return el("button", { type: "button", onclick, ...attributes }, withEmoji(`:${name}:`), count && ` ${count}`);
}

function drawReactions({ ts, reactions }) {
  return el("div", { class: "reactions" }, reactions.map(({ name, count, mine }) =>
    reactionButton(ts, name, { "aria-pressed": String(mine), "data-testid": "reaction" }, count)));
}

function drawReplies({ channel, ts, replies }) {
  const link = { class: "replies", href: threadLink(channel, ts), "data-testid": "replies" };
  return el("a", link, replies === 1 ? "1 reply" : `${replies} replies`);
}

function drawToolbar({ channel, ts, isApp, replies }) {
  const reactions = Object.entries(isApp ? REACTIONS : {}).map(([name, label]) =>
    reactionButton(ts, name, { "aria-label": label, title: label }));
  const reply = replies != null && el("a", { href: threadLink(channel, ts) }, "Reply");
  return (isApp || reply) && el("div", { class: "toolbar" }, reactions, reply);
}
