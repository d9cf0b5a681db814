// The conversation. The worker sends it as HTML, in parts.

import { $ } from "./dom.js";

const NEAR_THE_END = 40;
const chat = $("chat");
let follows = true;

export function patch({ reset, items, forgotten, session }) {
  if (reset) {
    $("items").replaceChildren();
    follows = true;
  }
  for (const id of forgotten) $(`item${id}`).remove();
  const hasPrepended = items.some(({ id, after }) => !after && !$(`item${id}`));
  const fromTheEnd = chat.scrollHeight - chat.scrollTop;
  items.forEach(put);
  $("older").hidden = !session.has_older;
  if (follows) follow();
  else if (hasPrepended) chat.scrollTop = chat.scrollHeight - fromTheEnd;
}

export function follow() {
  follows = true;
  chat.scrollTop = chat.scrollHeight;
}

export function clear() {
  for (const item of $("items").children) item.hidden = true;
}

export function toggleDetails(selector) {
  const all = [...$("items").querySelectorAll(selector)];
  const open = all.some((each) => !each.open);
  for (const each of all) each.open = open;
}

function put({ id, after, keep, html }) {
  let item = $(`item${id}`);
  if (!item) {
    item = Object.assign(document.createElement("article"), { id: `item${id}` });
    if (after) $(`item${after}`).after(item);
    else $("items").prepend(item);
  }
  item.hidden = false; // what was still going on at /clear
  const wasOpen = item.firstChild?.open;
  while (item.children.length > keep) item.lastChild.remove();
  item.insertAdjacentHTML("beforeend", html);
  if (wasOpen) item.firstChild.open = true;
}

let lastTop = 0;
chat.onscroll = () => {
  const isAtTheEnd = chat.scrollHeight - chat.scrollTop - chat.clientHeight < NEAR_THE_END;
  follows = isAtTheEnd || (follows && chat.scrollTop >= lastTop);
  lastTop = chat.scrollTop;
};
new ResizeObserver(() => follows && follow()).observe(chat);
