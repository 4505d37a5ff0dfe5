// Forms. A refusal is shown in the form, at its field, and what was typed stays.

import { Refusal, STALE } from "./api.js";
import { attempt, button, row } from "./controls.js";
import { fill, h } from "./dom.js";
import { fieldAt, refusalText } from "./refusals.js";
import { trackEdits } from "./unsaved.js";

/** A refusal by the page itself, of the field with this name. */
export const invalid = (name, message) => new Refusal(422, message, [{ path: name.split("."), message }]);

const entries = (element) =>
  JSON.stringify(
    [...element.querySelectorAll("input, select")].map((it) => (it.type === "checkbox" ? it.checked : it.value)),
  );

/**
 * `submit({overwrite})` saves. It is told to overwrite once the user has chosen that, after a stale edit was refused.
 * `others` are further buttons. Unless `isUnsaved` says otherwise, it is unsaved when a field has changed.
 */
export function form(content, label, submit, { others, isUnsaved, name } = {}) {
  const problem = h("p.note.bad", { role: "alert" });
  const saveButton = h("button.primary", { "data-key": label }, label);
  const element = h("form", { name }, content, problem, row(saveButton, others));
  let saved = entries(element);

  function show(error) {
    const overwrite = error.status === STALE && button("Save mine anyway", () => save(true), { look: "small" });
    fill(problem, h("span", refusalText(error, element)), overwrite);
    problem.scrollIntoView({ block: "nearest" });
    for (const { path } of error.problems ?? []) fieldAt(path, element)?.setAttribute("aria-invalid", "true");
  }

  async function save(overwrite = false) {
    if (!element.reportValidity()) return false;
    const sent = entries(element);
    fill(problem);
    for (const control of element.elements) control.ariaInvalid = null;
    const worked = await attempt(saveButton, () => submit({ overwrite }), show);
    if (worked) saved = sent;
    return worked;
  }

  element.addEventListener("input", ({ target }) => (target.ariaInvalid = null));
  element.onsubmit = (event) => {
    event.preventDefault();
    save();
  };
  trackEdits(element, { label, save, isUnsaved: isUnsaved ?? (() => entries(element) !== saved) });
  return element;
}
