// Holds what the workspace has sent, and shows the part of it that the address names.

import { draw } from "./blocks.js";
import { Composer } from "./composer.js";
import { openDialog } from "./dialogs.js";
import { $, el } from "./dom.js";
import { readInputs } from "./inputs.js";
import { showMessages, threadLink } from "./messages.js";
import { act, follow } from "./server.js";

const messages = new Map();
const shown = { home: null, modal: null, dialog: null };
let setup = null;

const channelBox = new Composer($("#channel"), (ts) => {
  go(threadLink(route().channel, ts));
  threadBox.focus();
});
const threadBox = new Composer($("#thread"), () => {
  $("#thread .scroll").scrollTop = $("#thread .scroll").scrollHeight;
});

/** Reads an address of the form of Slack's permalinks: /archives/C…/p…?thread_ts=… */
function route() {
  const [, , place, pointer = ""] = location.pathname.split("/");
  const channel = place === setup.dm ? setup.dm : setup.channel;
  const target = `${pointer.slice(1, -6)}.${pointer.slice(-6)}`;
  const thread = new URLSearchParams(location.search).get("thread_ts") ?? messages.get(target)?.thread;
  const isHome = place === "home";
  return { isHome, channel, isDm: channel === setup.dm, target, thread: messages.has(thread) ? thread : null };
}

function go(address) {
  if (new URL(address, location).href !== location.href) history.pushState(null, "", address);
  arrive();
}

function arrive() {
  render();
  const { isHome, thread } = route();
  if (isHome) act("home");
  const target = $(`${thread ? "#thread" : "#channel"} .message[aria-current]`);
  target?.scrollIntoView({ block: "start" });
  target?.focus({ preventScroll: true });
}

function render() {
  const here = route();
  const current = here.isHome ? "to-home" : here.isDm ? "to-dm" : "to-channel";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.id === current ? "page" : null;
  $("#home").hidden = !here.isHome;
  $("#channel").hidden = here.isHome;
  $("#thread").hidden = !here.thread;
  const threads = Map.groupBy(
    [...messages.values()].filter(({ channel }) => channel === here.channel),
    ({ thread }) => thread,
  );
  renderChannel(here, threads);
  renderThread(here, threads);
}

function renderChannel({ channel, isDm, thread, target }, threads) {
  const roots = (threads.get(null) ?? [])
    .map((root) => {
      const replies = threads.get(root.ts)?.filter((reply) => !reply.deleted && !reply.ephemeral);
      return { ...root, replies: replies?.length ?? 0, highlighted: !thread && root.ts === target };
    })
    .filter((root) => !root.deleted || root.replies > 0);
  $("#title").textContent = isDm ? "Footnote" : "# marketing";
  $("#topic").textContent = isDm ? "Direct message" : "Footnote answers in a thread";
  channelBox.aim({ channel, isDm }, "Message", "Ask a question");
  showMessages($("#channel"), roots);
  renderSuggestions(roots);
}

/** Suggestions stay on offer, less loudly, until each has been asked. */
function renderSuggestions(roots) {
  const said = $("#channel .log").textContent;
  for (const button of $("#suggestions").children) button.hidden = said.includes(button.textContent);
  $("#welcome").classList.toggle("started", roots.length > 0);
  $("#welcome .prompt").hidden = !$("#suggestions > :not([hidden])");
  $("#welcome").hidden = false;
}

function renderThread({ channel, isDm, thread, target }, threads) {
  const replies = threads.get(thread)?.filter((reply) => !reply.deleted) ?? [];
  const all = thread ? [messages.get(thread), ...replies] : [];
  threadBox.aim({ channel, isDm, thread }, "Reply", "Ask a follow-up");
  showMessages($("#thread"), all.map((message) => ({ ...message, highlighted: message.ts === target })));
}

const drawView = (view) => draw(view.body, (action) => act("click", { view: view.id, action }));

function renderHome(view) {
  const source = JSON.stringify(view);
  if (source === shown.home) return;
  shown.home = source;
  $("#home .scroll").replaceChildren(view ? drawView(view) : el("p", { class: "deleted" }, "Loading…"));
}

function renderModal(view) {
  const source = view && JSON.stringify([view.id, view.body]);
  if (source !== shown.modal) {
    shown.dialog?.close("done");
    Object.assign(shown, { modal: source, dialog: view && openModal(view) });
  }
}

function openModal(view) {
  function onsubmit(event) {
    event.preventDefault();
    act("submit", { view: view.id, values: readInputs(event.target) });
  }
  const dialog = openDialog({ ...view, body: drawView(view), onsubmit });
  dialog.addEventListener("close", () => dialog.returnValue || act("dismiss", { view: view.id }));
  return dialog;
}

function start(given) {
  setup = given;
  messages.clear();
  $("#to-channel").href = `/archives/${setup.channel}`;
  $("#to-dm").href = `/archives/${setup.dm}`;
  $("#suggestions").replaceChildren(...setup.suggestions.map((question) =>
    el("button", { type: "button", "data-testid": "suggestion", onclick: () => channelBox.say(question) }, question)));
}

function showStatus(text, online = false) {
  if ($("#status").textContent !== text) $("#status").textContent = text;
  $("#status").classList.toggle("online", online);
}

function receive(update) {
  if (update.setup) start(update.setup);
  update.messages.forEach((message) => messages.set(message.ts, message));
  showStatus(update.online ? "Footnote is online" : "Footnote is starting…", update.online);
  renderHome(update.home);
  renderModal(update.modal);
  if (update.setup) arrive();
  else if (update.messages.length > 0) render();
}

/** Links into the workspace, citations among them, open in place. */
function openInPlace(event) {
  const link = event.target.closest("a[href]");
  const isOurs = link?.port === location.port && ["127.0.0.1", "localhost"].includes(link.hostname);
  if (!isOurs || !link.pathname.startsWith("/archives/") || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  go(link.pathname + link.search);
}

$("#close-thread").onclick = () => {
  go(`/archives/${route().channel}`);
  channelBox.focus();
};
document.addEventListener("click", openInPlace);
window.addEventListener("popstate", arrive);
follow(receive, () => showStatus("The demo has stopped"));
