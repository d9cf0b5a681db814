// Puts each frame from the worker on the page, and binds what belongs to no one part.

import { ACTIONS, copy } from "./actions.js";
import { showApproval, showQuestion } from "./cards.js";
import { giveBack, setBusy } from "./composer.js";
import { $, complain, say } from "./dom.js";
import { request, start } from "./link.js";
import * as report from "./report.js";
import * as sessions from "./sessions.js";
import * as transcript from "./transcript.js";

const BUSY = { running: "Working", waiting: "Needs you" };
const CARDS = { approval: showApproval, question: showQuestion };
const REPORT_DELAY_MS = 400;
let session = {};
let reportTimer = null;

function onFrame(frame) {
  for (const [name, html] of Object.entries(frame.regions)) {
    if (CARDS[name]) CARDS[name](html);
    else $(name).innerHTML = html;
  }
  transcript.patch(frame);
  const hasChanged = frame.reset || JSON.stringify(frame.session) !== JSON.stringify(session);
  if (frame.reset) report.returnToNow();
  if (hasChanged) showSession(frame.session);
  if (hasChanged || frame.items.length) refreshReportSoon();
  for (const event of frame.events) {
    if (event.type === "draft") giveBack(event.text);
    if (event.type === "copy") copy(event.text);
  }
}

function showSession(latest) {
  session = latest;
  const { id, title, status, mode, model, agent, cwd } = session;
  sessionStorage.session = status === "new" ? "" : id; // a new one isn't stored
  Object.assign(sessionStorage, { mode, model, agent, cwd });
  $("title").textContent = title || "New session";
  document.title = [BUSY[status], title, "openprogram"].filter(Boolean).join(" · ");
  $("mode").value = mode;
  setBusy(status in BUSY);
  sessions.refresh();
}

function refreshReportSoon() {
  reportTimer ??= setTimeout(() => {
    reportTimer = null;
    report.refresh();
  }, REPORT_DELAY_MS);
}

addEventListener("click", ({ target }) => {
  const button = target.closest("[data-send]");
  if (!button) return;
  say("");
  request(JSON.parse(button.dataset.send)).catch(complain);
  if (button.closest("nav, #activity, #queue")) $("draft").focus();
});

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
  const goesOn = event.key === " " && $("draft").value && !event.target.closest("button, summary");
  const isTyping = (goesOn || /^\S$/u.test(event.key)) && !event.ctrlKey && !event.metaKey;
  if (isTyping && !event.target.closest("input, textarea, select, .card")) return $("draft").focus();
  if (event.key === "o" && event.ctrlKey) $("approval").firstChild?.focus();
  else if (event.key !== "Escape") return;
  else if (document.body.classList.contains("listing")) sessions.reveal(false);
  else if (!$("report").hidden) ACTIONS.chat();
  else document.querySelector(".stop")?.click();
  event.preventDefault();
});

// Through the command, which asks before the modes that drop a safeguard.
$("mode").onchange = ({ target }) => {
  const text = `/mode ${target.value}`;
  target.value = session.mode;
  request({ type: "send", text }).catch(complain);
};
$("older").onclick = () => request({ type: "older" }).catch(complain);
$("show-chat").onclick = ACTIONS.chat;
$("show-report").onclick = ACTIONS.report;
$("show-keys").onclick = ACTIONS.keys;
$("hide-keys").onclick = () => $("keys").close();
start(onFrame);
