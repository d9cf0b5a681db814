// Approvals and questions. An approval never takes the focus from the composer, so typing can't
// answer it.

import { giveBack } from "./composer.js";
import { $, complain } from "./dom.js";
import { request } from "./link.js";

const QUIET_MS = 500;
const approval = $("approval");
const question = $("question");
let answered = "";

function keepUnsentReason() {
  const words = approval.querySelector('form[data-reply="f"] textarea')?.value;
  if (words && words !== answered) giveBack(words);
}

export function showApproval(html) {
  const hadFocus = approval.contains(document.activeElement);
  keepUnsentReason(); // it was settled elsewhere meanwhile
  approval.innerHTML = html;
  if (hadFocus) $("draft").focus();
  const card = approval.firstChild;
  $("draft").placeholder = card ? "Ctrl+O goes to the card above" : "";
  if (card) setTimeout(() => (card.disabled = false), QUIET_MS);
}

export function showQuestion(html) {
  const wasOpen = question.open;
  question.close();
  question.innerHTML = html;
  if (wasOpen) {
    $("draft").blur(); // Chromium gives the focus back without a caret, so keys would go nowhere
    $("draft").focus();
  }
  if (!html) return;
  question.showModal();
  question.querySelector("input").focus();
  choose(0);
}

addEventListener("pagehide", keepUnsentReason);

approval.onclick = ({ target }) => {
  const key = target.closest("[data-opens]")?.dataset.opens;
  if (!key) return;
  for (const form of approval.querySelectorAll("form")) form.hidden = form.dataset.reply !== key;
  approval.querySelector("form:not([hidden]) textarea").focus();
};

approval.onkeydown = (event) => {
  const { key, target } = event;
  const form = target.closest("form");
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Escape") {
    if (form) form.hidden = true;
    (form ? approval.firstChild : $("draft")).focus();
  } else if (form) {
    if (key !== "Enter" || event.shiftKey) return;
    form.requestSubmit();
  } else {
    const reply = approval.querySelector(`[data-key="${CSS.escape(key)}"]`);
    if (!reply || event.repeat) return;
    reply.click();
  }
  event.preventDefault();
};

approval.onsubmit = (event) => {
  event.preventDefault();
  const { item, reply } = event.target.dataset;
  const text = event.target.querySelector("textarea").value.toWellFormed();
  answered = event.target.querySelector("textarea").value;
  request({ type: "respond", item: Number(item), text, is_edit: reply === "e" }).catch(complain);
};

const choices = () => [...question.querySelectorAll(".choices button:not([hidden])")];
const chosen = () => question.querySelector(".chosen");

function choose(at) {
  const shown = choices();
  chosen()?.classList.remove("chosen");
  shown.at(at % shown.length)?.classList.add("chosen");
  chosen()?.scrollIntoView({ block: "nearest" });
}

question.oninput = ({ target }) => {
  for (const choice of question.querySelectorAll(".choices button")) {
    choice.hidden = !choice.textContent.toLowerCase().includes(target.value.toLowerCase());
  }
  choose(0);
};

question.onkeydown = (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (step) choose(choices().indexOf(chosen()) + step);
  else if (event.key === "Escape") question.querySelector(".dismiss").click();
  else return;
  event.preventDefault();
};

question.onsubmit = (event) => {
  event.preventDefault();
  if (question.querySelector(".choices button")) return chosen()?.click();
  const value = question.querySelector("input").value.toWellFormed();
  request({ type: "answer", question: Number(event.target.dataset.question), value }).catch(complain);
};
