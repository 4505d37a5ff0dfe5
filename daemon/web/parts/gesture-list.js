// A setting that lists gestures. Each change is saved at once.

import { button, field, row, select } from "../core/controls.js";
import { h, icon } from "../core/dom.js";
import { follow, state } from "../core/state.js";
import { gestureTitle } from "../core/words.js";
import { lockOn, saveSettings } from "./setting-form.js";

/** `fits(gesture, listed)` says which can be added. */
export function gestureList(key, label, hint, fits) {
  const [section, part] = key.split(".");
  return follow(
    () => [JSON.stringify(state.settings[section][part]), state.gestures],
    () => {
      const listed = state.settings[section][part];
      const save = (names) => saveSettings({ [key]: names }, { [key]: listed });
      const choices = state.gestures.filter((it) => fits(it, listed)).map(({ name }) => [name, gestureTitle(name)]);
      const choice = select(choices, choices[0]?.[0], { disabled: Boolean(lockOn(key)) });
      const chip = (name, place) =>
        button([gestureTitle(name), icon("close")], () => save(listed.toSpliced(place, 1)), {
          look: "small",
          about: "(remove)",
          key: `Add to ${key}`, // the focus goes there once this is gone
        });
      const add = button("Add", () => save([...listed, choice.value]), { about: `to ${label}`, key: `Add to ${key}` });
      return h(".stack", field(label, choice, lockOn(key) ?? hint), row(add, listed.map(chip)));
    },
  );
}
