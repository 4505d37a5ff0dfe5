// Live: what the camera sees, and what came of it.

import { card, note } from "../core/controls.js";
import { h } from "../core/dom.js";
import { follow, state } from "../core/state.js";
import { drawnHandControls, simulatedAppliances } from "../parts/demo.js";
import { recentGestures } from "../parts/history.js";
import { problems } from "../parts/problems.js";
import { readiness } from "../parts/readiness.js";
import { stage } from "../parts/stage.js";

const RECENT = 30; // gestures listed

const invitation = () =>
  follow(
    () => [state.mappings.length === 0],
    (unused) =>
      unused && note("quiet", "No gesture operates anything yet. ", h("a", { href: "#setup" }, "Set handcue up")),
  );

export function liveView() {
  const recent = card(
    "Recent gestures",
    h(".scroller", { tabIndex: 0, role: "group", ariaLabel: "Recent gestures" }, recentGestures(RECENT)),
  );
  recent.classList.add("recent");
  return [
    h("h1.unseen", "Live"),
    problems("Camera", "Light"),
    invitation(),
    h(
      state.demo ? ".live.demo" : ".live",
      h(".viewer", stage(), readiness()),
      state.demo && simulatedAppliances(),
      state.demo?.drawn && drawnHandControls(),
      recent,
    ),
  ];
}
