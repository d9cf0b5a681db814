// The commands that the page carries out itself.

import { $, say } from "./dom.js";
import { connect } from "./link.js";
import * as report from "./report.js";
import * as transcript from "./transcript.js";

const THEMES = ["auto", "dark", "light"];
const DETAILS = { "": "details", thinking: "details:has(> .thinking)", tools: "details.call" };

export const ACTIONS = {
  chat: () => showView("chat"),
  report: () => showView("report"),
  keys: () => $("keys").showModal(),
  reconnect: connect,
  details(which) {
    if (!Object.hasOwn(DETAILS, which)) throw new Error("/details takes thinking, tools or nothing.");
    transcript.toggleDetails(DETAILS[which]);
  },
  clear(words) {
    transcript.clear();
    say(words);
  },
  theme(name) {
    name ||= isDark() ? "light" : "dark";
    if (!THEMES.includes(name)) throw new Error("/theme takes auto, dark or light.");
    document.documentElement.dataset.theme = localStorage.theme = name;
    say(`Theme: ${name}.`);
  },
};

/** As the worker would answer `text`, for the commands that need nothing of it. */
export function withoutWorker(text) {
  const called = /^\/(details|keys|reconnect|theme)(?:\s+(.*))?$/.exec(text.trim().toLowerCase());
  if (!called) throw new Error("Not sent: there is no connection.");
  return { action: called[1], argument: called[2] ?? "" };
}

export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    say("Copied.");
  } catch {
    say("The browser didn't allow the copy.", "warning");
  }
}

function isDark() {
  const { theme } = document.documentElement.dataset;
  return theme === "auto" ? matchMedia("(prefers-color-scheme: dark)").matches : theme === "dark";
}

function showView(name) {
  for (const view of ["chat", "report"]) {
    $(view).hidden = view !== name;
    $(`show-${view}`).ariaPressed = view === name;
  }
  report.refresh();
}

document.documentElement.dataset.theme = localStorage.theme ?? "auto";
