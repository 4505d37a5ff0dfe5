// Controls that are tied to keys of the config. Each shows the daemon's value until the user changes it.

import { Refusal, STALE, exchange, ifMatch, patch } from "../core/api.js";
import { attempt, field, notify } from "../core/controls.js";
import { whileShown } from "../core/dom.js";
import { form, invalid } from "../core/forms.js";
import { edit, state, watch } from "../core/state.js";

const shown = new WeakMap(); // control: the setting's value when the control last showed it

const current = (key, settings = state.settings) => key.split(".").reduce((section, part) => section[part], settings);
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** Why a key cannot be changed here, if it cannot. */
export function lockOn(key) {
  const reason = state.settings.locked[key] ?? state.settings.locked[key.split(".")[0]];
  return reason && `This ${reason}.`;
}

function nested(values) {
  const changes = {};
  for (const [key, value] of Object.entries(values)) {
    const [section, part] = key.split(".");
    changes[section] = part ? { ...changes[section], [part]: value } : value;
  }
  return changes;
}

/** Both are `{"mqtt.host": value}`. It is refused if one of `seen` is no longer so; other changes do not matter. */
export async function saveSettings(values, seen = {}) {
  const send = async () => {
    const { value: settings, version } = await exchange("GET", "settings");
    const changed = Object.keys(seen).filter((key) => !same(seen[key], current(key, settings)));
    const message = "this was changed elsewhere after you began, so nothing was saved";
    const problems = changed.map((key) => ({ path: key.split("."), message }));
    if (changed.length) throw new Refusal(STALE, message, problems);
    await patch("settings", nested(values), ifMatch(version));
  };
  await edit(send());
}

function typed(control) {
  if (control.type === "checkbox") return control.checked;
  if (control.value === "") return null;
  if (control.type !== "range" && !("number" in control.dataset)) return control.value;
  const text = control.value.trim();
  return /^(\d+[.,]?\d*|[.,]\d+)$/.test(text) ? Number(text.replace(",", ".")) : NaN;
}

export const isEdited = (control) => !control.disabled && typed(control) !== shown.get(control).typed;

export function reset(control) {
  const value = current(control.name);
  control[control.type === "checkbox" ? "checked" : "value"] = value ?? "";
  shown.set(control, { value, typed: typed(control) }); // a slider shows the nearest of its steps
}

/** Saves the controls that were edited. Whatever is typed meanwhile stays. */
export async function saveControls(controls, { overwrite } = {}) {
  const edited = controls.filter(isEdited).map((control) => [control, typed(control)]);
  const [wrong] = edited.find(([, value]) => Number.isNaN(value)) ?? [];
  if (wrong) throw invalid(wrong.name, `“${wrong.value}” is not a number`);
  const byKey = (pick) => Object.fromEntries(edited.map(([control, value]) => [control.name, pick(control, value)]));
  const [values, seen] = [byKey((_, value) => value), byKey((control) => shown.get(control).value)];
  await saveSettings(values, overwrite ? {} : seen);
  for (const [control, value] of edited) {
    if (typed(control) === value) reset(control);
    else shown.set(control, { value: current(control.name), typed: value });
  }
}

/** A field that shows the setting `key`, such as "mqtt.host". */
export function setting(key, label, control, hint) {
  Object.assign(control, { name: key, disabled: Boolean(lockOn(key)) });
  reset(control);
  const follow = (signal) =>
    watch(
      signal,
      () => [current(key)],
      () => isEdited(control) || reset(control),
    );
  return whileShown(follow, field(label, control, lockOn(key) ?? hint));
}

/** The same, saved as soon as it changes. Only for what another change puts right again. */
export function instantSetting(key, label, control, hint) {
  async function save() {
    while (isEdited(control)) await saveControls([control], { overwrite: true });
  }
  control.onchange = () => control.ariaBusy || attempt(control, save).then(() => reset(control));
  return setting(key, label, control, hint);
}

export function settingsForm(fields, label) {
  const controls = () => [...element.elements].filter((control) => shown.has(control));
  const save = (options) => saveControls(controls(), options).then(() => notify("Saved"));
  const element = form(fields, label, save, { isUnsaved: () => controls().some(isEdited) });
  return element;
}
