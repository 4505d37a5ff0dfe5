// The line under the picture: what handcue is waiting for, and what to do next.

import { tag } from "../core/controls.js";
import { h, whileShown } from "../core/dom.js";
import { follow, state, watch } from "../core/state.js";
import { gestureTitle, plain } from "../core/words.js";

/** `[tone, headline, advice]` */
function standing() {
  const { status, skeleton, settings, history } = state;
  const waking = `“${gestureTitle(settings.wake.gesture)}”`;
  const question = history.findLast(({ event }) => ["confirmation", "gesture", "passed_over", "sleep"].includes(event));
  if (state.trouble) return ["bad", "Out of touch", "This page cannot tell what handcue sees."];
  if (!status.enabled) return ["quiet", "Switched off", "Use the switch at the top to turn it on."];
  if (status.camera.problem) return ["bad", "Cannot see", plain(status.camera.problem)];
  if (status.camera.state !== "streaming") return ["quiet", "Starting", "Waiting for the camera."];
  if (question?.event === "confirmation")
    return ["warn", "Are you sure?", `Show “${gestureTitle(question.confirm_with)}” to confirm.`];
  if (status.locked) return ["warn", "Locked", "The child lock is on. Open it under Household."];
  if (status.light === "too dark") return ["warn", "Too dark", "Turn on a lamp that shines on you."];
  if (status.awake) return ["good", "Awake", status.practice ? "Practising: nothing is sent." : "Make a gesture."];
  if (skeleton.wake_progress > 0) return ["good", "Waking", "Hold it there."];
  return [
    "quiet",
    "Asleep",
    `To wake it, show ${waking} and hold still.${status.practice ? " Practising: nothing is sent." : ""}`,
  ];
}

export function readiness() {
  const bar = h("progress", { max: 1, ariaLabel: "Waking" });
  const start = (signal) =>
    watch(
      signal,
      () => [state.status.awake ? 1 : state.skeleton.wake_progress],
      (progress) => (bar.value = progress),
    );
  return h(
    ".readiness",
    whileShown(start, bar),
    h(
      ".line",
      { role: "status" },
      follow(standing, (tone, headline, advice) => h("p.grow", h(`b.state.${tone}`, headline), h("span", advice))),
      follow(
        () => [state.status.selected],
        (selected) => selected && tag(`Selected: ${selected}`, "good"),
      ),
    ),
  );
}
