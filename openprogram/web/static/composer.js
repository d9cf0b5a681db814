// The draft, and sending it. Whatever is refused comes back, with the reason.

import { ACTIONS, withoutWorker } from "./actions.js";
import { $, complain, say } from "./dom.js";
import * as history from "./history.js";
import * as images from "./images.js";
import { isUp, request } from "./link.js";
import * as menu from "./menu.js";
import { follow } from "./transcript.js";

const LONGEST_KEPT = 1 << 20;
const BARE_COMMAND = /^\/\S+\s*$/;
const draft = $("draft");
const underWay = new Set(); // such as a message that waits behind a question
let unconfirmed = null; // sent again under the same key, so that it counts once

export function giveBack(text) {
  draft.value = [text, draft.value].filter(Boolean).join("\n\n");
  keep();
}

export function setBusy(isBusy) {
  $("enqueue").hidden = !isBusy;
  $("send").textContent = isBusy ? "Steer" : "Send";
}

async function send(steer) {
  const text = draft.value.toWellFormed();
  if (!text.trim()) return;
  const lost = images.firstLost(text);
  if (lost) return say(`${lost} is no longer attached. Delete its label, or paste it again.`, "warning");
  const key = unconfirmed?.text === text ? unconfirmed.key : crypto.randomUUID();
  [draft.value, unconfirmed] = ["", null];
  history.remember(text);
  keep();
  menu.close();
  follow();
  draft.focus();
  const message = { type: "send", text, key, steer, images: images.named(text) };
  underWay.add(message);
  try {
    const result = isUp() ? await request(message) : withoutWorker(text);
    if (result) ACTIONS[result.action](result.argument);
    else ACTIONS.chat();
  } catch (error) {
    if (error.lost) unconfirmed = { text, key };
    const wasCalledOff = !error.message && !error.lost && BARE_COMMAND.test(text);
    if (!wasCalledOff && underWay.has(message)) giveBack(text);
    complain(error);
  } finally {
    underWay.delete(message);
  }
}

function keep() {
  sessionStorage.draft = draft.value.length <= LONGEST_KEPT ? draft.value : "";
  draft.style.height = "auto";
  draft.style.height = `${draft.scrollHeight}px`;
}

/** From the draft's very start or end, where the browser leaves the caret after its last row. */
function recall(direction) {
  const { value, selectionStart, selectionEnd } = draft;
  const isAtTheEdge = direction > 0 ? selectionEnd === 0 : selectionStart === value.length;
  const isOneRow = draft.scrollHeight < 2 * parseFloat(getComputedStyle(draft).lineHeight);
  const text = isAtTheEdge || isOneRow ? history.step(value, direction) : null;
  if (text === null) return false;
  draft.value = text;
  if (direction > 0 && text.includes("\n")) draft.setSelectionRange(0, 0);
  keep();
  return true;
}

function onKey({ key, shiftKey, altKey }) {
  const back = shiftKey ? 0 : { ArrowUp: 1, ArrowDown: -1 }[key];
  if (key === "Enter" && !shiftKey) {
    if (!menu.takesEnter() || menu.accept()) send(!altKey);
  } else if (key === "PageUp" || key === "PageDown") {
    const scroller = document.querySelector(".scroller:not([hidden])");
    scroller.scrollBy(0, scroller.clientHeight * (key === "PageUp" ? -0.85 : 0.85));
  } else if (!menu.isOpen()) return back && recall(back);
  else if (key === "Tab" && !shiftKey) menu.acceptWhenFresh();
  else if (back) menu.move(-back);
  else if (key === "Escape") menu.close();
  else return false;
  return true;
}

draft.onkeydown = (event) => {
  if (!event.isComposing && onKey(event)) event.preventDefault();
};
draft.oninput = () => {
  say("");
  keep();
  menu.update();
};
draft.onblur = menu.close;
$("enqueue").onclick = () => send(false);
$("composer").onsubmit = (event) => {
  event.preventDefault();
  send(true);
};
onbeforeunload = (event) => {
  if (draft.value.trim()) event.preventDefault(); // a closed tab would take it along
};
onpagehide = () => {
  for (const { text } of underWay) if (!BARE_COMMAND.test(text)) giveBack(text);
  underWay.clear();
};
draft.value = sessionStorage.draft ?? "";
keep();
