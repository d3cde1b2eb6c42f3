// The page's two lines to the workspace: a feed of changes, and requests to act.

import { $ } from "./dom.js";

const NOTICE_MS = 6000;
const RECONNECT_MS = 1500;
let noticeTimer;

export function notify(text) {
  $("#notice").textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => $("#notice").replaceChildren(), NOTICE_MS);
}

/** Resolves to the reply, or to null once the visitor has been told what went wrong. */
export async function act(action, args = {}) {
  const json = { body: JSON.stringify(args), headers: { "Content-Type": "application/json" } };
  const request = args instanceof FormData ? { body: args } : json;
  try {
    const response = await fetch(`/page/${action}`, { method: "POST", ...request });
    if (response.ok) return await response.json();
    notify(await response.text());
  } catch {
    notify("The demo has stopped. Start it again with: footnote demo");
  }
  return null;
}

export function follow(onUpdate, onLost) {
  const tz = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const socket = new WebSocket(`ws://${location.host}/page/feed?${new URLSearchParams({ tz })}`);
  socket.onmessage = (event) => onUpdate(JSON.parse(event.data));
  socket.onclose = () => {
    onLost();
    setTimeout(() => follow(onUpdate, onLost), RECONNECT_MS);
  };
}
