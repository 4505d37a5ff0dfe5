// The daemon's refusals name keys of the config. The page names what is on the screen.

import { state } from "./state.js";
import { actionTitle, gestureTitle, plain } from "./words.js";

/** The field of `form` that a config path leads to. A field's `name` is the end of its path. */
export function fieldAt(path, form) {
  const dotted = `.${path.join(".")}`;
  const fitting = [...(form?.elements ?? [])].filter(({ name }) => name && dotted.endsWith(`.${name}`));
  return fitting.filter((control) => control.checkVisibility()).sort((a, b) => b.name.length - a.name.length)[0];
}

function subjectOf(path, form) {
  const control = fieldAt(path, form);
  if (control) return control.labels[0].textContent;
  const mapping = path[0] === "mappings" && form?.name !== "mapping" && state.mappings[path[1]];
  return mapping && `That would break “${gestureTitle(mapping.gesture)}” (${actionTitle(mapping)})`;
}

export function refusalText(error, form) {
  const lines = (error.problems ?? []).map(({ path, message }) => plain(message, subjectOf(path, form)));
  return lines.length ? [...new Set(lines)].join(" ") : plain(error.message);
}
