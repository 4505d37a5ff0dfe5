// Keeps the state in step with the daemon while the page can be seen. A hidden page asks for nothing.

import { Refusal, events, get } from "./api.js";
import { pause } from "./dom.js";
import { load, remember, state, update } from "./state.js";

const SILENCE_MS = 6000; // the daemon speaks every second
const RETRY_MS = 1500;

async function receive(entry) {
  if (entry.event === "skeleton") return update({ skeleton: entry });
  if (entry.event === "status") return update({ status: entry });
  if (entry.event === "feedback") return update({ feedback: entry });
  if (entry.event === "config") return load();
  remember(entry);
  if (entry.event === "command" && state.demo) await load("demo");
}

async function listen(onReady) {
  const link = new AbortController();
  const hangUp = () => link.abort();
  document.addEventListener("visibilitychange", hangUp, { signal: link.signal });
  let watchdog = setTimeout(hangUp, SILENCE_MS);
  let first = true;
  try {
    for await (const entry of events(link.signal)) {
      clearTimeout(watchdog);
      if (first) {
        // Only once the stream is open, so that nothing falls between the two. A restart numbers its events anew.
        const [history] = await Promise.all([get("history"), load()]);
        update({ history, trouble: null });
        onReady();
        first = false;
      }
      watchdog = setTimeout(hangUp, SILENCE_MS);
      receive(entry).catch(hangUp);
    }
  } finally {
    clearTimeout(watchdog);
    hangUp();
  }
}

/** Calls `onReady` after each connection, and returns when a login is needed. */
export async function stayConnected(onReady) {
  for (;;) {
    if (document.hidden) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    }
    try {
      await listen(onReady);
    } catch (error) {
      if (error.status === 401) return;
      if (document.hidden) continue;
      update({ trouble: error instanceof Refusal ? error.message : "The connection to handcue broke." });
    }
    await pause(RETRY_MS);
  }
}
