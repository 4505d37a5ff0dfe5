// First run: is a raised hand seen from where the user sits, and if not, what should they change?

import { note } from "../core/controls.js";
import { h } from "../core/dom.js";
import { follow, state } from "../core/state.js";

const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

/** Once the waking pose has been seen, that stands until it is seen again or the camera is changed: nobody holds it up to read. */
export function seatCheck() {
  let [passed, camera] = [];
  const verdict = () => {
    const [seat, now] = [state.skeleton.seat ?? state.status.seat, JSON.stringify(state.settings.camera)];
    if (now !== camera) [passed, camera] = [null, now];
    if (seat.woke) passed = seat;
    const { stage, detail, advice } = passed ?? seat;
    return [state.status.camera.state === "streaming" && stage, detail, advice];
  };
  return h(
    ".seat",
    { role: "status" },
    follow(
      verdict,
      (stage, detail, advice) => stage && note(stage === "seen" ? "good" : "warn", `${sentence(detail)} ${advice}`),
    ),
  );
}
