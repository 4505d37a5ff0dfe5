// A switch, button or scene can open a door whatever it is called. Only the user knows, so the page asks.

import { exchange, ifMatch, path, put } from "../core/api.js";
import { button, note } from "../core/controls.js";
import { ask } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { requireThere } from "../core/gone.js";
import { edit } from "../core/state.js";
import { sentence } from "../core/words.js";

export const DOOR_QUESTION = "Does it open a door, gate or lock?";
export const DOOR_ANSWERS = [
  ["true", "Yes, wait for a confirming gesture"],
  ["false", "No, act at once"],
];

/** `guess` is the daemon's reason for thinking so, if it has one. */
export const doorHint = (guess) =>
  `${guess ? sentence(`it may: ${guess}`) : ""} If so, one stray gesture must not be enough.`.trim();

/** Gives the answer, which is the device's `confirm`, or undefined if there was none. */
export const askDoor = (title, guess) =>
  ask(
    `Does “${title}” open a door, gate or lock?`,
    doorHint(guess),
    DOOR_ANSWERS.map(([value, label]) => [label, value === "true", guess && value === "true" ? "primary" : ""]),
  );

/** For one that came from the config file or a script, and has no answer yet. */
export function doorNote({ name, needs_confirming }) {
  async function answer() {
    requireThere({ device: name });
    const { value: device, version } = await exchange("GET", path`devices/${name}`);
    const confirm = await askDoor(name, device.guard_reason);
    if (confirm !== undefined)
      await edit(put(path`devices/${name}`, { ...device.settings, confirm }, ifMatch(version)));
  }
  const meanwhile = needs_confirming
    ? "Until you say, it waits for a confirming gesture."
    : "Until you say, it acts at once.";
  return note(
    "warn",
    h("span", `${DOOR_QUESTION} ${meanwhile}`),
    button("Answer", answer, { look: "small", about: `(${name})` }),
  );
}
