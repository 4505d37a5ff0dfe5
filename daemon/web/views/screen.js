// The full-screen view, for a spare tablet or a TV's browser. It is read from the sofa, and asks for no picture.

import { button } from "../core/controls.js";
import { h, whileShown } from "../core/dom.js";
import { follow, state, update, watch } from "../core/state.js";
import { gestureTitle, typeTitle } from "../core/words.js";

const SHOWN_MS = { confirm: 5000, other: 3000 };
const KEYS = { pad_up: "▲", pad_left: "◀", pad_ok: "OK", pad_right: "▶", pad_down: "▼", pad_back: "Back" };

/** `[look, text]` */
function message() {
  const { trouble, status, feedback, skeleton, settings } = state;
  if (trouble) return ["refused", "No connection"];
  if (!status.enabled) return ["sleep", "Switched off"];
  if (feedback && !["wake", "sleep"].includes(feedback.kind)) return [feedback.kind, feedback.text];
  if (status.camera.problem) return ["refused", "Cannot see"];
  if (status.locked) return ["locked", "Locked"];
  if (skeleton.awake) return ["wake", "Ready"];
  if (skeleton.wake_progress > 0) return ["wake", "Hold it there"];
  return ["sleep", status.light === "too dark" ? "Too dark" : `${gestureTitle(settings.wake.gesture)} to wake`];
}

function ring() {
  const element = h(".ring", { role: "progressbar", ariaLabel: "Waking" });
  const show = (progress) => {
    element.style.setProperty("--progress", progress);
    element.ariaValueNow = Math.round(100 * progress);
  };
  const pick = () => [state.skeleton.awake ? 1 : state.skeleton.wake_progress];
  return whileShown((signal) => watch(signal, pick, show), element);
}

function pad(mappings, selected, pressed) {
  const applies = (key) => mappings.some((it) => it.gesture === key && (!it.when_selected || it.device === selected));
  const keys = Object.entries(KEYS).filter(([key]) => applies(key));
  const draw = ([key, sign]) => h(`span.${key}`, { ariaCurrent: key === pressed ? "true" : null }, sign);
  return keys.length > 0 && h(".pad", { role: "group", ariaLabel: "Pad" }, keys.map(draw));
}

/** Feedback is shown for a moment, or for as long as a drag lasts. */
function forgetFeedback(signal) {
  let timer;
  update({ feedback: null });
  const expire = (feedback, dragging) => {
    clearTimeout(timer);
    if (feedback && !dragging)
      timer = setTimeout(() => update({ feedback: null }), SHOWN_MS[feedback.kind] ?? SHOWN_MS.other);
  };
  watch(signal, () => [state.feedback, Boolean(state.skeleton.drag)], expire);
}

/** Only where the browser offers it, which needs HTTPS or this machine. */
function keepLit(signal) {
  const ask = async () => {
    const lock = await navigator.wakeLock?.request("screen").catch(() => null);
    if (signal.aborted) lock?.release();
    signal.addEventListener("abort", () => lock?.release());
  };
  document.addEventListener("visibilitychange", ask, { signal });
  ask();
}

export function screenView() {
  const enlarge = () => (document.fullscreenElement ? document.exitFullscreen() : screen.requestFullscreen());
  const screen = h(
    ".full-screen",
    h("h1.unseen", "Full-screen view"),
    ring(),
    h(
      ".telling",
      follow(
        () => [state.status.selected],
        (selected) => selected && h("p.appliance-name", typeTitle(selected)),
      ),
      h(
        "div",
        { role: "status" },
        follow(message, (look, text) => h(`p.answer.is-${look}`, text)),
      ),
      follow(
        () => [state.feedback?.percent],
        (percent) => percent != null && h("progress", { max: 100, value: percent, ariaLabel: "Level" }),
      ),
    ),
    follow(() => [state.mappings, state.status.selected, state.feedback?.gesture], pad),
    h(".ways", document.fullscreenEnabled && button("Full screen", enlarge), h("a.button", { href: "#live" }, "Leave")),
  );
  function start(signal) {
    forgetFeedback(signal);
    keepLit(signal);
  }
  return whileShown(start, screen);
}
