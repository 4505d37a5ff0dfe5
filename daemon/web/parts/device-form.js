// Adding an appliance by hand, and changing one.

import { IF_NEW, exchange, get, ifMatch, path, put } from "../core/api.js";
import { button, field, input, numberInput, row, select } from "../core/controls.js";
import { confirmed, dialog } from "../core/dialogs.js";
import { fill, h, icon } from "../core/dom.js";
import { form } from "../core/forms.js";
import { goneNote, requireThere } from "../core/gone.js";
import { edit, named, state } from "../core/state.js";
import { count, typeTitle } from "../core/words.js";
import { DOOR_ANSWERS, DOOR_QUESTION, doorHint } from "./door.js";
import { offerUndo, removeUndoably } from "./earlier.js";

const CONFIRMING = [
  ["", "Only if it is a door, gate or script"],
  ["true", "Always"],
  ["false", "Never"],
];

// Each of these returns the fields for a part of a device's settings, and `read()`, which gives that part as edited.

function texts(saved, labels, way) {
  const inputs = Object.keys(labels).map((key) => [
    key,
    input(saved?.[key], { required: true, name: way ? `${way}.${key}` : key }),
  ]);
  return {
    fields: inputs.map(([key, control]) => field(labels[key][0], control, labels[key][1])),
    read: () => ({ ...saved, ...Object.fromEntries(inputs.map(([key, control]) => [key, control.value.trim()])) }),
  };
}

/** One row for each command. A value that is not text, such as a JSON payload, stays as it is unless edited. */
function table(saved, columns) {
  const [rows, readers] = [h(".stack"), new Map()];
  const asText = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value ?? ""));
  function add([command, entry] = ["", {}]) {
    const name = input(command, { required: true, placeholder: "power" });
    const cells = Object.keys(columns).map((key) => [key, input(asText(entry[key]))]);
    const discard = () => readers.delete(line) && line.remove();
    const line = h(
      ".cells",
      field("Command", name),
      cells.map(([key, control]) => field(columns[key], control)),
      button(icon("close"), discard, { look: "bare", about: `Remove the command ${command}` }),
    );
    const edited = () => cells.filter(([key, control]) => control.value !== asText(entry[key]));
    readers.set(line, () => [
      name.value.trim(),
      { ...entry, ...Object.fromEntries(edited().map(([key, { value }]) => [key, value])) },
    ]);
    rows.append(line);
    return name;
  }
  (saved ? Object.entries(saved) : [undefined]).forEach(add);
  function read() {
    const entries = [...readers.values()].map((reader) => reader());
    if (new Map(entries).size < entries.length) throw new Error("two commands have the same name");
    return Object.fromEntries(entries);
  }
  return { fields: [rows, row(button("Add a command", () => add().focus(), { look: "small" }))], read };
}

const BLASTER = { topic: ["Blaster's topic", "The Topic in Tasmota's MQTT settings."] };
const WAYS = {
  entity_id: [
    "Home Assistant",
    (saved) => {
      const { fields, read } = texts(
        { entity_id: saved },
        { entity_id: ["Entity", "Such as media_player.living_room."] },
      );
      return { fields, read: () => read().entity_id };
    },
  ],
  zigbee2mqtt: [
    "Zigbee2MQTT",
    (saved) => texts(saved, { name: ["Friendly name", "Of the device or group."] }, "zigbee2mqtt"),
  ],
  valetudo: ["Valetudo", (saved) => texts(saved, { identifier: ["Identifier", "In Valetudo's MQTT settings."] })],
  tasmota_ac: [
    "Tasmota infrared, air conditioner",
    (saved) => texts(saved, { ...BLASTER, vendor: ["Vendor", "As Tasmota's console shows it, such as DAIKIN."] }),
  ],
  tasmota_ir: [
    "Tasmota infrared, codes",
    (saved) => {
      const [blaster, codes] = [
        texts(saved, BLASTER),
        table(saved?.codes, { protocol: "Protocol", bits: "Bits", data: "Data" }),
      ];
      return { fields: [blaster.fields, codes.fields], read: () => ({ ...blaster.read(), codes: codes.read() }) };
    },
  ],
  mqtt: ["Your own MQTT messages", (saved) => table(saved, { topic: "Topic", payload: "Payload" })],
};

/** The keys that the form has no field for, which stay as they are. */
const unshown = (saved) => Object.fromEntries(Object.entries(saved).filter(([key]) => !(key in WAYS)));

async function removeDevice(name, version, close) {
  requireThere({ device: name });
  const mapped = state.mappings.filter(({ device }) => device === name).length;
  const consequence = mapped ? `Its ${count(mapped, "gesture")} will no longer operate it.` : "No gesture operates it.";
  if (!(await confirmed(`Remove ${name}?`, consequence, "Remove"))) return;
  const undo = await removeUndoably(path`devices/${name}?with_mappings=true`, version);
  close();
  offerUndo(`Removed ${name}`, undo);
}

function editor({ value: device, version }, types, close) {
  const saved = device?.settings ?? {};
  const name = input(device?.name, {
    required: true,
    maxLength: 200,
    pattern: "[^\\/]*[^\\/.\\s][^\\/]*",
    title: "A name without /",
  });
  const type = select(
    types.map((kind) => [kind.name, typeTitle(kind.name)]),
    saved.type,
    { name: "type" },
  );
  const way = select(
    Object.entries(WAYS).map(([key, [title]]) => [key, title]),
    device?.transport,
  );
  const confirm = select(CONFIRMING, String(saved.confirm ?? ""));
  const door = select([["", "Choose…"], ...DOOR_ANSWERS], String(saved.confirm ?? (device?.guard_reason ? true : "")));
  const [confirmField, doorField] = [
    field("Wait for a confirming gesture", confirm),
    field(DOOR_QUESTION, door, doorHint(device?.guard_reason)),
  ];
  const hub = input(saved.remote_device, { name: "remote_device" });
  const hubField = field("Device in the remote", hub, "Only for a hub that serves several, such as Broadlink.");
  const remote = input(saved.remote, { name: "remote", placeholder: "remote.living_room" });
  const remoteField = field("Its remote", remote, "The entity for the menu keys. Empty: the remote of the same device.");
  const [maxVolume, maxRise, pace] = ["max_volume", "max_rise", "pace"].map((name) =>
    Object.assign(numberInput({ name, required: false }), { value: saved[name] ?? "" }),
  );
  const number = (control) => (!control.parentNode.hidden && control.value.trim().replace(",", ".")) || undefined;
  const limits = {
    maxVolume: field("Highest volume", maxVolume, "From 1 to 100. It needs a player that tells its volume."),
    maxRise: field("Largest rise in volume", maxRise, "For one drag or hold."),
    pace: field("Seconds between a drag's values", pace, "Empty suits most. Use 1 for a Zigbee group."),
  };
  const limitsPart = h("details", h("summary", "Limits"), h(".stack", Object.values(limits)));
  const addressFields = h(".stack");
  let address;
  const showAddress = () => fill(addressFields, (address = WAYS[way.value][1](saved[way.value] ?? undefined)).fields);

  function showWhatApplies() {
    const [bridged, player] = [way.value === "entity_id", ["tv", "radio"].includes(type.value)];
    remoteField.hidden = !(bridged && type.value === "tv");
    hubField.hidden = !(bridged && type.value === "remote") && (remoteField.hidden || !remote.value.trim());
    limits.maxVolume.hidden = !(bridged && player);
    limits.maxRise.hidden = !player;
    limitsPart.hidden = !player && type.value !== "light";
    door.required = confirmField.hidden = named(types, type.value).ask_door;
    doorField.hidden = !door.required;
  }

  async function save({ overwrite }) {
    requireThere({ device: device?.name });
    const wanted = name.value.trim();
    if (wanted !== device?.name && named(state.devices, wanted))
      throw new Error(`there is already an appliance “${wanted}”`);
    const answer = (door.required ? door : confirm).value;
    const settings = {
      type: type.value,
      [way.value]: address.read(),
      remote: (!remoteField.hidden && remote.value.trim()) || null,
      max_volume: number(maxVolume),
      max_rise: number(maxRise),
      pace: number(pace),
      remote_device: (!hubField.hidden && hub.value.trim()) || null,
      confirm: answer ? answer === "true" : null,
    };
    await edit(
      device
        ? put(
            path`devices/${device.name}?rename=${wanted}`,
            { ...unshown(saved), ...settings },
            ifMatch(overwrite ? "*" : version),
          )
        : put(path`devices/${wanted}`, settings, IF_NEW),
    );
    close(wanted);
  }

  // "No" was said of the old address, not of the new one.
  const askAgain = () => device && door.value === "false" && (door.value = "");
  addressFields.oninput = type.oninput = way.oninput = askAgain;
  way.onchange = showAddress;
  showAddress();
  showWhatApplies();
  const element = form(
    [
      goneNote({ device: device?.name }),
      h(".pair", field("Name", name), field("Kind", type)),
      field("Reached through", way),
      addressFields,
      remoteField,
      hubField,
      confirmField,
      doorField,
      limitsPart,
    ],
    "Save",
    save,
    { others: device && button("Remove", () => removeDevice(device.name, version, close), { look: "danger.end" }) },
  );
  element.onchange = showWhatApplies;
  return element;
}

/** Without a name, adds one. Gives its name if it was saved. */
export async function editDevice(name) {
  requireThere({ device: name });
  const [types, found] = await Promise.all([get("device-types"), name ? exchange("GET", path`devices/${name}`) : {}]);
  return dialog(name ? `Edit ${name}` : "Add an appliance by hand", (close) => editor(found, types, close));
}
