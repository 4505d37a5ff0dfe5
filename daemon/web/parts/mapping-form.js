// Choosing what a gesture does.

import { exchange, ifMatch, path, post, put } from "../core/api.js";
import { button, checkbox, field, input, note, notify, numberInput, options, select } from "../core/controls.js";
import { dialog } from "../core/dialogs.js";
import { fill, h, whileShown } from "../core/dom.js";
import { form } from "../core/forms.js";
import { goneNote, requireThere } from "../core/gone.js";
import { edit, named, state, watch } from "../core/state.js";
import { actionTitle, commandOf, gestureTitle, isBuiltIn, isDrag, isSteering, plain } from "../core/words.js";
import { conditionFields } from "./condition.js";
import { offerUndo, removeUndoably } from "./earlier.js";
import { animated } from "./hand.js";
import { testCommand } from "./testing.js";

const CONFIRMING = [
  ["", "As usual for this appliance"],
  ["true", "Always"],
  ["false", "Never"],
];

const AT_WAKE = [
  ["", "No"],
  ["when_on", "If it is on or playing"],
  ["always", "Yes, unless another is on"],
];

function gestureChoices(among = state.gestures) {
  const group = (test) => among.filter(test).map(({ name }) => [name, gestureTitle(name)]);
  return [
    ["Your own", group((gesture) => !isBuiltIn(gesture))],
    ["Drags and the pad", group(({ name }) => isSteering(name))],
    ["Poses", group(({ kind }) => kind === "pose")],
    ["Movements", group(({ kind }) => kind === "motion")],
  ];
}

const deviceChoices = () => state.devices.map(({ name }) => [name, name]);
const confirmingChoices = () => [
  ["", "Thumb up (OK sign for a thumb up)"],
  ...gestureChoices(state.gestures.filter(({ name }) => !isDrag(name))),
];

/** Keeps a list's choices fresh. The chosen one stays even if it has gone, so that nothing is chosen for the user. */
function relist(list, choices) {
  const {
    value,
    selectedOptions: [chosen],
  } = list;
  fill(list, options(choices));
  if (chosen && ![...list.options].some((option) => option.value === value)) list.prepend(chosen);
  list.value = value;
}

function otherUses(gesture, id) {
  const { wake } = state.settings;
  const others = state.mappings.filter((other) => other.gesture === gesture && other.id !== id && !other.when_selected);
  return [
    others.length > 0 && note("quiet", `It also does: ${others.slice(0, 5).map(actionTitle).join(", ")}.`),
    wake.enabled && wake.gesture === gesture && note("warn", "This is also the pose that wakes handcue."),
  ];
}

function editor(mapping, version, close) {
  const address = path`mappings/${mapping.id}`;
  const firstFree = state.gestures.find(({ mapped }) => !mapped) ?? state.gestures[0];
  const gesture = select(gestureChoices(), mapping.gesture ?? firstFree.name, { name: "gesture" });
  const device = select(deviceChoices(), mapping.device, { name: "device" });
  const [command, value] = [select([], null, { name: "command" }), input(mapping.value, { name: "value" })];
  const [whenSelected, repeat, whileLocked] = ["when_selected", "repeat", "while_locked"].map((name) =>
    checkbox(Boolean(mapping[name]), { name }),
  );
  const confirm = select(CONFIRMING, String(mapping.confirm ?? ""), { name: "confirm" });
  const confirmWith = select(confirmingChoices(), mapping.confirm_with ?? "", { name: "confirm_with" });
  const step = Object.assign(numberInput({ name: "step", required: false }), { value: mapping.step ?? "" });
  const atWake = select(AT_WAKE, mapping.at_wake ?? "", { name: "at_wake" });
  const [condition, stepHint] = [conditionFields(mapping.when), h("span")];
  const [preview, about, valueHint, gone] = [h("div"), h(".stack"), h("span"), h(".stack")];
  const subjects = () => ({ gesture: gesture.value, device: device.value, mapping: mapping.id });
  const fields = {
    value: field("Value", value, valueHint),
    step: field("Size of a step", step, stepHint),
    atWake: field("Also select it at waking", atWake, "Then it needs no selecting gesture."),
    repeat: field("Repeat while held", repeat, "For as long as you hold the pose or keep circling."),
    whenSelected: field(
      "Only while this appliance is selected",
      whenSelected,
      "Lets several appliances share one gesture.",
    ),
    confirmWith: field("Confirming gesture", confirmWith),
  };
  const confirming = h(
    "details",
    { open: mapping.confirm != null || Boolean(mapping.confirm_with) },
    h("summary", "Confirming"),
    h(
      ".stack",
      field("Wait for a second gesture", confirm, "Doors, gates and scripts usually do."),
      fields.confirmWith,
    ),
  );
  const noLevel = note("warn", "A drag moves a level, and this appliance has none.");
  const test = button("Test", () => testCommand(read()));
  const unselectable = note("warn", "No gesture selects this appliance yet. Add one whose action is “Select”.");

  function read() {
    const chosen = { gesture: gesture.value, device: device.value, command: command.value, when: condition.read() };
    chosen.while_locked = whileLocked.checked;
    if (command.value === "select") return { ...chosen, at_wake: atWake.value || null };
    if (isDrag(gesture.value))
      return { ...chosen, when_selected: whenSelected.checked, confirm: mapping.confirm === false ? false : null };
    return {
      ...chosen,
      value: fields.value.hidden ? null : value.value.trim(),
      step: (!fields.step.hidden && step.value.trim()) || null,
      when_selected: whenSelected.checked,
      repeat: repeat.checked && !fields.repeat.hidden,
      confirm: confirm.value ? confirm.value === "true" : null,
      confirm_with: (confirm.value !== "false" && confirmWith.value) || null,
    };
  }

  function showWhatApplies() {
    const drag = isDrag(gesture.value);
    const info = drag ? {} : commandOf(device.value, command.value);
    fill(gone, goneNote(subjects()));
    if (!info) return;
    const selectable = state.mappings.some((other) => other.device === device.value && other.command === "select");
    value.required = Boolean(info.value);
    valueHint.textContent = info.value;
    fields.value.hidden = !info.value;
    stepHint.textContent = `In ${info.step}. Empty: the usual step.`;
    fields.step.hidden = !info.step;
    fields.repeat.hidden = !info.repeatable || isSteering(gesture.value); // the pad repeats by itself
    fields.atWake.hidden = info.name !== "select";
    fields.whenSelected.hidden = info.name === "select";
    test.hidden = drag;
    confirming.hidden = drag || info.name === "select";
    noLevel.hidden = !drag || Boolean(command.value);
    fields.confirmWith.hidden = confirm.value === "false";
    unselectable.hidden = selectable || !read().when_selected;
  }

  function listCommands(wanted) {
    const commands = named(state.devices, device.value)?.[isDrag(gesture.value) ? "levels" : "commands"];
    if (!commands) return;
    const title = ({ name, description, supported }) =>
      (name === "select" ? "Select this appliance" : description) + (supported ? "" : " (not supported)");
    fill(command, options(commands.map((info) => [info.name, title(info)])));
    command.value = (named(commands, wanted) ?? commands.find(({ supported }) => supported) ?? commands[0])?.name;
  }

  function showGesture() {
    fill(preview, animated(gesture.value));
    fill(about, h("small", named(state.gestures, gesture.value)?.description), otherUses(gesture.value, mapping.id));
  }

  async function save({ overwrite }) {
    requireThere(subjects());
    if (!noLevel.hidden) throw new Error("choose an appliance with a level, or another gesture");
    const { warning } = await edit(
      mapping.id ? put(address, read(), ifMatch(overwrite ? "*" : version)) : post("mappings", read()),
    );
    close(true);
    if (warning) notify(`Saved, but it cannot work: ${plain(warning)}`, "warn");
  }

  async function discard() {
    requireThere({ mapping: mapping.id });
    const undo = await removeUndoably(address, version);
    close(true);
    offerUndo(`Removed “${gestureTitle(mapping.gesture)}” from ${mapping.device}`, undo);
  }

  const followLists = (signal) =>
    watch(
      signal,
      () => [state.gestures, state.devices],
      () => {
        relist(gesture, gestureChoices());
        relist(confirmWith, confirmingChoices());
        relist(device, deviceChoices());
      },
    );

  gesture.onchange = () => {
    showGesture();
    listCommands(command.value);
  };
  device.onchange = () => listCommands(command.value);
  listCommands(mapping.command);
  showGesture();
  showWhatApplies();
  const element = form(
    [
      whileShown(followLists, gone),
      h(".beside", h(".stack.grow", field("When you show", gesture), about), preview),
      h(".pair", field("Appliance", device), field("Action", command)),
      noLevel,
      fields.value,
      fields.step,
      fields.atWake,
      fields.repeat,
      fields.whenSelected,
      unselectable,
      field("Also while locked", whileLocked, "The child lock does not stop it."),
      condition.element,
      confirming,
    ],
    "Save",
    save,
    {
      name: "mapping",
      others: [
        test,
        mapping.id && button("Remove", discard, { look: "danger.end" }),
      ],
    },
  );
  element.onchange = showWhatApplies;
  return element;
}

/** A mapping without an id is a new one, and may be partly filled in. */
export async function editMapping(given, proposed = {}) {
  requireThere({ gesture: given.gesture, device: given.device, mapping: given.id });
  if (!state.devices.length) throw new Error("add an appliance first");
  const { value: mapping, version } = given.id ? await exchange("GET", path`mappings/${given.id}`) : { value: given };
  return dialog("What a gesture does", (close) => editor({ ...mapping, ...proposed }, version, close));
}
