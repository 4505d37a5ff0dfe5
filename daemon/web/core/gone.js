// What a window is about can go while it is open: through another window, a script or the config file.

import { note } from "./controls.js";
import { h } from "./dom.js";
import { follow, named, state } from "./state.js";

/** Why these cannot be used any more, or null if all are still there. `mapping` is an id, and the others are names. */
export function whyGone({ gesture, device, mapping }) {
  if (gesture && !named(state.gestures, gesture)) return `The gesture “${gesture}” has been deleted or renamed.`;
  if (device && !named(state.devices, device)) return `The appliance “${device}” has been removed or renamed.`;
  if (mapping && !state.mappings.some(({ id }) => id === mapping)) return "This action has been removed.";
  return null;
}

export function requireThere(things) {
  const reason = whyGone(things);
  if (reason) throw new Error(reason);
}

/** Shows `draw()` while the things are there, and otherwise says what has gone. `pick` lists what else it shows. */
export const whileThere = (things, draw, pick = () => []) =>
  follow(
    () => [whyGone(things), ...pick()],
    (reason) => (reason ? h(".gone", { role: "status" }, note("warn", reason)) : draw()),
  );

/** For a form, which stays so that what was typed can still be read or saved in another way. */
export const goneNote = (things) => whileThere(things, () => null);
