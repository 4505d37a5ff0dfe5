// Buttons, fields and notices.

import { fill, h } from "./dom.js";
import { refusalText } from "./refusals.js";
import { sentence } from "./words.js";

const NOTICE_MS = { good: 4000, quiet: 4000, warn: 10000, bad: 10000 };
const OFFER_MS = 20000; // for a notice with a button

let fields = 0;

export const note = (tone, ...content) => h(`p.note.${tone}`, content);
export const tag = (text, tone = "quiet") => h(`span.tag.${tone}`, text);
export const card = (title, ...content) => h("section.card", title && h("h2", title), content);
export const row = (...content) => h(".row", content);

/** `offer` is a button to show in it. */
export function notify(text, tone = "good", offer = null) {
  // An open dialog hides all else, from screen readers too.
  const place = [...document.querySelectorAll("body > .notices, dialog[open] > .notices")].at(-1);
  const notice = note(tone, h("span", sentence(text)), offer);
  fill(place, notice);
  setTimeout(() => notice.remove(), offer ? OFFER_MS : NOTICE_MS[tone]);
}

export const notices = () => h(".notices", { role: "status" });

/**
 * Runs a control's action once at a time, reports its failure, and gives whether it worked.
 * Disabling the control would lose the focus.
 */
export async function attempt(control, act, report = (error) => notify(refusalText(error), "bad")) {
  if (control.ariaBusy === "true") return false;
  control.ariaBusy = "true";
  try {
    await act();
    return true;
  } catch (error) {
    // A fault of the page itself belongs in the console, and its text would mean nothing to the user.
    const isFault = error instanceof TypeError || error instanceof ReferenceError;
    if (isFault) reportError(error);
    report(isFault ? new Error("that did not work. Reload the page and try again") : error);
    return false;
  } finally {
    control.ariaBusy = null;
  }
}

/** `about` names what it acts on, for screen readers where many buttons have the same label. */
export function button(label, act, { look = "", about, key, ...properties } = {}) {
  const element = h(`button.${look}`, { type: "button", ...properties }, label);
  if (about) element.ariaLabel = `${element.textContent} ${about}`.trim();
  element.dataset.key = key ?? element.ariaLabel ?? element.textContent;
  element.onclick = () => attempt(element, act);
  return element;
}

export function fileButton(label, accept, act) {
  const picker = h("input", { type: "file", accept, hidden: true });
  const element = button(label, () => picker.click());
  picker.onchange = async () => {
    await attempt(element, () => act(picker.files[0]));
    picker.value = "";
  };
  return [element, picker];
}

export const download = (label, href) => h("a.button", { href, download: "" }, label);

export const input = (value, properties = {}) =>
  h("input", { autocomplete: "off", autocapitalize: "off", spellcheck: false, ...properties, value: value ?? "" });

/** Not of type "number", which in most languages' browsers drops a decimal comma or refuses it. */
export const numberInput = (properties = {}) =>
  input("", { inputMode: "decimal", required: true, "data-number": "", ...properties });

export const checkbox = (checked, properties = {}) => h("input", { type: "checkbox", checked, ...properties });

/** `choices` are `[value, label]`, or `[heading, choices]` for a group. */
export function options(choices) {
  return choices.map(([value, label]) =>
    Array.isArray(label)
      ? label.length > 0 && h("optgroup", { label: value }, options(label))
      : h("option", { value }, label),
  );
}

export const select = (choices, value, properties = {}) => h("select", { value, ...properties }, options(choices));

export function field(label, control, hint) {
  control.id = `field-${++fields}`;
  control.dataset.key ??= label;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    control.type === "checkbox" ? ".field.check" : ".field",
    h("label", { htmlFor: control.id }, label),
    control,
    hint && h("small", { id: `${control.id}-hint` }, hint),
  );
}
