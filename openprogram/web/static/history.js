// What this tab has sent, and walking back through it without losing the draft.

const KEPT = 100;
const LONGEST = 10_000;
const HOLDS_A_KEY = /^\/login +\S+ +\S/i;
let entries = JSON.parse(sessionStorage.history ?? "[]"); // newest first
let walk = []; // by steps back, with any changes made on the way; 0 is the draft
let steps = 0;

export function remember(text) {
  [walk, steps] = [[], 0];
  if (text.length > LONGEST || text === entries[0] || HOLDS_A_KEY.test(text)) return;
  entries = [text, ...entries].slice(0, KEPT);
  sessionStorage.history = JSON.stringify(entries);
}

/** The text one step back (1) or forward (-1) from `current`, if there is one. */
export function step(current, direction) {
  const next = steps + direction;
  if (next < 0 || next > entries.length) return null;
  [walk[steps], steps] = [current, next];
  return walk[next] ?? entries[next - 1];
}
