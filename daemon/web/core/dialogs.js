// Windows over the page, and questions.

import { button, notices, row } from "./controls.js";
import { h, icon, rememberFocus } from "./dom.js";
import { saveAll, unsavedIn } from "./unsaved.js";

/** Opens a dialog holding `content(close)`. The promise gives what was passed to `close`, once it is gone. */
export function dialog(title, content, look = "") {
  const refocus = rememberFocus();
  const element = h(`dialog.${look}`, { ariaLabel: title });
  let answer;
  const close = (value) => {
    answer = value;
    element.close();
  };
  const dismiss = button(icon("close"), async () => (await mayLeave(element)) && close(), {
    look: "bare",
    about: "Close",
  });
  const dismissInstead = (event) => {
    event.preventDefault();
    dismiss.click();
  };
  // A browser lets `cancel` be refused only once in a row, so Escape is caught before that.
  element.addEventListener("keydown", (event) => event.key === "Escape" && dismissInstead(event));
  element.addEventListener("cancel", (event) => event.target === element && dismissInstead(event));
  element.append(h("h2", title), h(".stack", content(close)), dismiss, notices());
  document.body.append(element);
  element.showModal();
  return new Promise((resolve) => {
    element.onclose = () => {
      element.remove();
      refocus();
      resolve(answer);
    };
  });
}

export const closeDialogs = () => document.querySelectorAll("dialog").forEach((element) => element.close());

/** Gives the value of the chosen `[label, value, look]`, or undefined if the question was dismissed. */
export const ask = (question, explanation, answers) =>
  dialog(question, (close) => [
    h("p", explanation),
    row(answers.map(([label, value, look]) => button(label, () => close(value), { look }))),
  ]);

export const confirmed = (question, consequence, label) =>
  ask(question, consequence, [
    ["Cancel", false],
    [label, true, "danger"],
  ]);

/** Whether the user is done with the forms in `place`: nothing was unsaved, or it is now saved or given up. */
export async function mayLeave(place) {
  const unsaved = unsavedIn(place);
  if (!unsaved.length) return true;
  const answer = await ask("Save before you leave?", "What you chose here is not saved yet.", [
    [unsaved.length > 1 ? "Save" : unsaved[0].label, "save", "primary"],
    ["Keep editing", "stay"],
    ["Discard", "discard", "danger.end"],
  ]);
  return answer === "save" ? saveAll(unsaved) : answer === "discard";
}

/** For a result that is too long for a notice. */
export const tell = (title, lines) =>
  dialog(title, (close) => [lines.map((line) => h("p", line)), row(button("OK", () => close(), { look: "primary" }))]);
