// Household: feedback, the child lock, undo, and why it missed.

import { post, put } from "../core/api.js";
import { attempt, button, card, checkbox, field, notify, numberInput, row, select } from "../core/controls.js";
import { h, whileShown } from "../core/dom.js";
import { edit, state, watch } from "../core/state.js";
import { gestureTitle, isSteering } from "../core/words.js";
import { feedbackControls, timeInput } from "../parts/feedback.js";
import { gestureList } from "../parts/gesture-list.js";
import { problems } from "../parts/problems.js";
import { instantSetting, setting, settingsForm } from "../parts/setting-form.js";
import { weekHistory } from "../parts/week.js";

const wakes = (name) => state.settings.wake.enabled && state.settings.wake.gesture === name;

function lockSwitch() {
  const control = checkbox(false, { role: "switch" });
  const show = () => (control.checked = state.status.locked);
  control.onchange = () => attempt(control, () => edit(put("locked", { locked: control.checked }))).then(show);
  const hint = "Gestures then operate nothing, except actions marked “Also while locked”.";
  return whileShown((signal) => watch(signal, () => [state.status.locked], show), field("Locked", control, hint));
}

const lockControls = () => [
  lockSwitch(),
  h("small", "It is not security. Anyone who has seen the poses, or can use this page or Home Assistant, can open it."),
  gestureList(
    "lock.sequence",
    "Poses that open it",
    "Shown one after another, in this order.",
    ({ name, kind }) => kind === "pose" && !wakes(name),
  ),
  settingsForm(
    [
      setting("lock.open_for", "Seconds it stays open", numberInput()),
      h(".pair", setting("lock.after", "Lock daily from", timeInput()), setting("lock.before", "Lock until", timeInput())),
    ],
    "Save lock",
  ),
];

function undoControls() {
  const isFree = ({ name, mapped }) => name === state.settings.undo.gesture || !(mapped || wakes(name) || isSteering(name));
  const choices = state.gestures.filter(isFree).map(({ name }) => [name, gestureTitle(name)]);
  const undo = async () => notify(`Putting back ${[...new Set((await post("undo")).devices)].join(", ")}`);
  const hint = "Puts back the level or state from before the last gesture, within two minutes. Never a door.";
  return [
    instantSetting("undo.gesture", "Gesture that undoes", select([["", "None"], ...choices]), hint),
    row(button("Undo the last gesture", undo)),
  ];
}

const inUse = () =>
  gestureList(
    "recognition.in_use",
    "Gestures that only your automations use",
    "They are looked for as keenly as those with an action, and are answered as done.",
    ({ name }, listed) => !listed.includes(name) && !wakes(name),
  );

export const householdView = () => [
  problems("Camera", "Light", "Broker"),
  h("header.title", h("h1", "Household")),
  h(
    ".cards.two",
    h(".stack", card("Child lock", lockControls()), card("Undo", undoControls()), card("Feedback", feedbackControls())),
    h(".stack", card("Why did it miss?", weekHistory()), card("Your own automations", inUse())),
  ),
];
