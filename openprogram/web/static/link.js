// The socket, and the truth about it.

import { $ } from "./dom.js";

const MAX_BYTES = 20 << 20;
const PLACE = ["session", "cwd", "mode", "model", "agent"]; // what a reload comes back to
const NO_TOKEN = "This page has no token. Run `openprogram web`, and open the address it prints.";

const unanswered = new Map();
let socket = null;
let lastId = 0;
let onFrame;

export function start(handler) {
  onFrame = handler;
  $("retry").onclick = connect;
  addEventListener("hashchange", connect);
  connect();
}

export function connect() {
  takeToken();
  hangUp();
  const { token } = sessionStorage;
  if (!/^\w+$/.test(token ?? "")) return report(NO_TOKEN);
  const query = new URLSearchParams(PLACE.map((name) => [name, sessionStorage[name] ?? ""]));
  socket = new WebSocket(`ws://${location.host}/socket?${query}`, ["openprogram", token]);
  socket.onopen = () => report("");
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = () => {
    hangUp();
    const command = `openprogram web${sessionStorage.session ? ` --resume ${sessionStorage.session}` : ""}`;
    report(`The connection is lost. If the worker has stopped, run \`${command}\`, with any profile that you use, and copy your draft over.`);
  };
}

export const isUp = () => socket?.readyState === WebSocket.OPEN;

/** The result. A refusal rejects, with no words if the user called it off. */
export function request(message) {
  return new Promise((resolve, reject) => {
    if (!isUp()) throw new Error("");
    const text = JSON.stringify({ ...message, id: ++lastId });
    if (new Blob([text]).size >= MAX_BYTES) throw new Error("That message is over 20 MiB.");
    unanswered.set(lastId, { resolve, reject });
    socket.send(text);
  });
}

function takeToken() {
  if (!location.hash) return;
  sessionStorage.token = location.hash.slice(1);
  for (const name of PLACE) sessionStorage.removeItem(name);
  history.replaceState(null, "", "/");
}

function hangUp() {
  if (socket) {
    socket.onclose = socket.onmessage = null;
    socket.close();
  }
  for (const { reject } of unanswered.values()) reject(Object.assign(new Error(""), { lost: true }));
  unanswered.clear();
}

function receive(frame) {
  onFrame(frame);
  for (const event of frame.events) {
    if (event.type === "ping") request({ type: "pong" }).catch(() => {});
    if (event.type === "done") unanswered.get(event.request)?.resolve(event.result);
    if (event.type === "failed") unanswered.get(event.request)?.reject(new Error(event.message));
    unanswered.delete(event.request);
  }
}

function report(problem) {
  $("link").hidden = !problem;
  const asCode = (textContent) => Object.assign(document.createElement("code"), { textContent });
  $("link").firstChild.replaceChildren(...problem.split("`").map((part, at) => (at % 2 ? asCode(part) : part)));
  document.body.classList.toggle("offline", Boolean(problem));
  if (!problem) return;
  document.title = "Not connected · openprogram";
  $("question").close();
}
