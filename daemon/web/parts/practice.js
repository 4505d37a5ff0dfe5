// Practice: gestures are recognised and shown, and nothing is sent.

import { path, put, remove } from "../core/api.js";
import { button, note, row } from "../core/controls.js";
import { dialog } from "../core/dialogs.js";
import { h, whileShown } from "../core/dom.js";
import { goneNote } from "../core/gone.js";
import { follow, state } from "../core/state.js";
import { gestureTitle, isSteering, plain } from "../core/words.js";
import { performButton } from "./demo.js";
import { animated } from "./hand.js";
import { readiness } from "./readiness.js";
import { stage } from "./stage.js";

const RENEW_MS = 3000; // the daemon ends practice 10 s after the last request
const AFTERMATH = ["return_stroke", "same_movement"]; // of a try, and no tries themselves
const IDLE_MS = 5 * 60_000; // a forgotten page must not leave the house without gestures

/**
 * Holds commands back for as long as the element is shown. Calls `onIdle` when nobody has gestured for long.
 * With `waking`, the daemon sleeps again after each try at the waking pose, so that the next one counts.
 */
export const withoutCommands = (onIdle, waking = false) =>
  whileShown((signal) => {
    // Each window holds practice for itself, so that none ends another's.
    const address = path`practice?holder=${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
    let [newest, since] = [null, Date.now()];
    const renew = () => {
      const activity =
        state.history.findLast(({ event }) => ["gesture", "wake"].includes(event))?.id + JSON.stringify(state.taught);
      if (activity !== newest) [newest, since] = [activity, Date.now()];
      if (Date.now() - since > IDLE_MS) onIdle();
      else if (!document.hidden) put(`${address}&waking=${waking}`).catch(() => {}); // the connection reports an outage
    };
    const timer = setInterval(renew, RENEW_MS);
    renew();
    document.addEventListener("visibilitychange", renew, { signal });
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      remove(address).catch(() => {});
    });
  });

function verdict(seen, wanted) {
  const last = seen.at(-1);
  if (!last) return note("quiet", "Waiting for your gesture.");
  const title = last.gesture && `“${gestureTitle(last.gesture)}”`;
  if (last.event === "passed_over") return note("warn", title && `That may have been ${title}. `, plain(last.detail));
  const sure = last.event === "wake" ? "it wakes handcue" : `${Math.round(100 * last.confidence)}% sure`;
  if (!wanted) return note("good", `That was ${title} (${sure}).`);
  const right = seen.filter(({ event, gesture }) => event !== "passed_over" && gesture === wanted).length;
  const score = ` ${right} of ${seen.length} so far.`;
  return last.gesture === wanted
    ? note("good", `That's it! (${sure})`, score)
    : note("warn", `That looked like ${title}.`, score);
}

/** Practises one gesture, or any. */
export function practise(gesture) {
  const before = state.history.at(-1)?.id ?? 0;
  const isWaking = (name) =>
    state.settings.wake.enabled && name === state.settings.wake.gesture && gesture && name !== gesture.name;
  const isTry = ({ id, event, reason, gesture: name }) =>
    id > before && ["gesture", "wake", "passed_over"].includes(event) && !AFTERMATH.includes(reason) && !isWaking(name);
  const content = (close) => [
    withoutCommands(close, gesture?.name === state.settings.wake.gesture),
    gesture && goneNote({ gesture: gesture.name }),
    h(".viewer", stage({ overlay: gesture && h(".inset", animated(gesture.name)) }), readiness()),
    gesture && h("p", gesture.description, "."),
    isSteering(gesture?.name) &&
      !gesture.mapped &&
      note("warn", "handcue looks for this only once it has an action. Add one first."),
    h(
      ".verdict",
      { role: "status" },
      follow(
        () => [state.history, state.status.practice],
        (history, practising) =>
          practising
            ? verdict(history.filter(isTry), gesture?.name)
            : note("quiet", "One moment: gestures still operate your appliances."),
      ),
    ),
    row(
      button("Stop practising", () => close(), { look: "primary" }),
      gesture && performButton(gesture),
    ),
  ];
  return dialog(gesture ? `Practise: ${gestureTitle(gesture.name)}` : "Practise", content, "wide");
}
