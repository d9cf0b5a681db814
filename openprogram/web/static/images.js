// Pasted and dropped images. Each is a label in the draft, and goes along while that is there.

import { $, say } from "./dom.js";

const draft = $("draft");
const images = new Map();

/** As base64, by label. */
export const named = (text) => Object.fromEntries([...images].filter(([label]) => text.includes(label)));

/** A label that has outlasted its image, as over a reload. */
export function firstLost(text) {
  const isLost = ([label, number]) => !images.has(label) && Number(number) <= Number(sessionStorage.images);
  return [...text.matchAll(/\[image #(\d+)\]/g)].find(isLost)?.[0];
}

function take(event, files) {
  if (!files.length) return;
  event.preventDefault(); // or the browser would leave the page for a dropped file
  for (const file of files) {
    if (!file.type.startsWith("image/")) return say(`${file.name} is no image. @ attaches a file.`, "warning");
    const reader = new FileReader();
    reader.onload = () => add(reader.result.split(",")[1]);
    reader.readAsDataURL(file);
  }
}

function add(base64) {
  // The count outlasts a reload, so a label in an old draft never comes to mean a new image.
  const label = `[image #${(sessionStorage.images = Number(sessionStorage.images ?? 0) + 1)}]`;
  images.set(label, base64);
  draft.setRangeText(label, draft.selectionStart, draft.selectionEnd, "end");
  draft.dispatchEvent(new Event("input"));
  draft.focus();
}

// Office programs copy a picture of the text along with it.
draft.onpaste = (event) => {
  if (!event.clipboardData.getData("text/plain")) take(event, event.clipboardData.files);
};
addEventListener("drop", (event) => take(event, event.dataTransfer.files));
addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
