// What the page knows of the daemon, and elements that follow it.

import { get } from "./api.js";
import { fill, whileShown } from "./dom.js";

const HISTORY_LENGTH = 200;
const SOURCES = {
  status: "status",
  settings: "settings",
  devices: "devices",
  mappings: "mappings",
  gestures: "gestures",
  taught: "taught",
  offer: "bridge/entities",
  demo: "demo",
};

/** Holds a key for each of SOURCES once loaded. `trouble` says why the page is out of touch. */
export const state = { history: [], cameras: [], skeleton: { hands: [], wake_progress: 0 }, trouble: null };

const changes = new EventTarget();
const loadedBy = {}; // key: the number of the load that it comes from
let loads = 0;

/** Changes the given parts together. An equal value keeps its identity, so that nothing is drawn again for it. */
export function update(parts) {
  const changed = Object.entries(parts).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(state[key]));
  Object.assign(state, Object.fromEntries(changed));
  if (changed.length) changes.dispatchEvent(new Event("change"));
}

export function remember(entry) {
  const byId = new Map([...state.history, entry].map((known) => [known.id, known]));
  update({ history: [...byId.values()].sort((a, b) => a.id - b.id).slice(-HISTORY_LENGTH) });
}

async function fetchPart(key) {
  try {
    return { [key]: await get(SOURCES[key]), ...(key === "taught" && { taughtProblem: null }) };
  } catch (error) {
    if (key === "demo" && error.status === 404) return { demo: null };
    // A damaged file of taught gestures must not take the whole page with it.
    if (key === "taught" && error.status === 422) return { taught: [], taughtProblem: error.message };
    throw error;
  }
}

/** Fetches the named parts, or all of them. When it returns, they are at least as new as the call. */
export async function load(...keys) {
  const number = ++loads;
  const wanted = (keys.length ? keys : Object.keys(SOURCES)).filter((key) => key !== "demo" || state.demo !== null);
  const answers = Object.assign({}, ...(await Promise.all(wanted.map(fetchPart))));
  const newest = Object.entries(answers).filter(([key]) => number > (loadedBy[key] ?? 0));
  for (const [key] of newest) loadedBy[key] = number;
  update(Object.fromEntries(newest));
}

/** Every edit goes through here: saved or refused, the page then shows what the daemon has. */
export const edit = (request) => request.finally(() => load().catch(() => {})); // the connection reports an outage

/** Calls `act(...values)` now, and whenever one of the values that `pick()` lists has changed. */
export function watch(signal, pick, act) {
  let last;
  const look = () => {
    const values = pick();
    if (last?.length === values.length && values.every((value, index) => value === last[index])) return;
    act(...(last = values));
  };
  changes.addEventListener("change", look, { signal });
  look();
}

/** Gives the first true value of `find()`, or null after `ms`. */
export function awaitState(find, ms) {
  const signal = AbortSignal.timeout(ms);
  return new Promise((resolve) => {
    signal.onabort = () => resolve(null);
    watch(
      signal,
      () => [find()],
      (found) => found && resolve(found),
    );
  });
}

/** An element that shows `draw(...pick())`, and keeps it up to date. */
export const follow = (pick, draw) =>
  whileShown((signal, element) => watch(signal, pick, (...values) => fill(element, draw(...values))));

export const named = (list, name) => list.find((item) => item.name === name);
