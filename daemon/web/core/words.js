// The API's names, in plain words. Names that the user chose are shown as they were typed.

import { named, state } from "./state.js";

const GESTURES = new Map(
  Object.entries({
    circle_cw: "Circle clockwise",
    circle_ccw: "Circle anticlockwise",
    click_two: "Two-finger click",
    double_click_two: "Two-finger double click",
    open: "Open the hand",
    close: "Close the hand",
    one: "One finger",
    two: "Two fingers",
    three: "Three fingers",
    four: "Four fingers",
    palm: "Open palm",
    ok: "OK sign",
    call: "Call sign",
    rock: "Rock sign",
    drag_vertical: "Drag up or down",
    drag_horizontal: "Drag sideways",
    pad_ok: "Pad OK",
  }),
);

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const sentence = (text) => capital(text) + (/[.?!]$/.test(text) ? "" : ".");
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const isBuiltIn = (gesture) => ["motion", "pose", "drag", "pad"].includes(gesture?.kind);
export const isDrag = (name) => named(state.gestures, name)?.kind === "drag";
/** Drags and the pad are made of poses: they cannot be taught, and are looked for only once they have an action. */
export const isSteering = (name) => ["drag", "pad"].includes(named(state.gestures, name)?.kind);
export const typeTitle = (type) => (type === "tv" ? "TV" : capital(type.replaceAll("_", " ")));

export function gestureTitle(name) {
  if (!isBuiltIn(named(state.gestures, name))) return name;
  return GESTURES.get(name) ?? capital(name.replaceAll("_", " "));
}

export const commandOf = (device, command) => named(named(state.devices, device)?.commands ?? [], command);

export function commandTitle({ gesture, device, command, value, step, at_wake }) {
  if (command === "select") return at_wake ? `Select, and at waking${at_wake === "when_on" ? " if it is on" : ""}` : "Select";
  const info = isDrag(gesture) ? named(named(state.devices, device)?.levels ?? [], command) : commandOf(device, command);
  const [title, detail] = [info?.description ?? command, value ?? (step && `by ${step} ${info?.step ?? ""}`.trim())];
  return detail == null ? title : `${title}: ${detail}`;
}

export const conditionTitle = (when) =>
  [
    when?.entity_id && `while ${when.entity_id} is ${when.state.join(" or ")}`,
    when?.after && `after ${when.after}`,
    when?.before && `before ${when.before}`,
  ]
    .filter(Boolean)
    .join(", ");

export const actionTitle = (mapping) => `${mapping.device} · ${commandTitle(mapping)}`;

const FIELDS = new Map(
  Object.entries({
    "mqtt.host": "the address",
    "mqtt.port": "the port",
    "mqtt.username": "the user name",
    "mqtt.password": "the password",
    "mqtt.tls": "the TLS setting",
    "camera.source": "the camera setting",
    "wake.gesture": "the waking pose",
    confirm_with: "a confirming gesture",
    entity_id: "an entity",
  }),
);

function titleOf(word) {
  const [gestures, devices] = [state.gestures ?? [], state.devices ?? []];
  if (isBuiltIn(named(gestures, word))) return gestureTitle(word).toLowerCase();
  if (named(gestures, word) || named(devices, word)) return word;
  const command = devices.map(({ commands }) => named(commands, word)).find(Boolean);
  return FIELDS.get(word) ?? command?.description.toLowerCase() ?? word;
}

/** One of the daemon's explanations, with gestures, commands and config keys named as the page names them. */
export function plain(detail, subject) {
  const text = detail
    .replace(/^conflict: /, "")
    .replace(/^\S+(?= (is|cannot|already|selects|operates) )/, (word) =>
      named(state.gestures ?? [], word) ? `“${gestureTitle(word)}”` : word,
    )
    .replace(/; reload it$/, ". Close this window and open it again to see the change")
    .replace(/(?<![\w./-])[a-z]+([_.][a-z]+)+\b(?![:/-]|\.\w)/g, titleOf);
  return sentence(subject ? `${subject}: ${text}` : text);
}

const RESULTS = {
  pending: ["Sending", "quiet"],
  sent: ["Sent", "good"],
  done: ["Done", "good"],
  duplicate: ["Sent by another camera", "quiet"],
  refused: ["Refused", "bad"],
  failed: ["Failed", "bad"],
  no_answer: ["No answer", "bad"],
  not_sent: ["Not sent", "bad"],
};

/** A command's status as `[word, tone]`. */
export const resultOf = (status) => RESULTS[status] ?? [status, "quiet"];

const REASONS = {
  asleep: "Asleep",
  unsure: "Unsure",
  return_stroke: "Hand coming back",
  same_movement: "Part of the gesture before",
  mistake: "Known mistake",
  too_dark: "Too dark",
  too_far: "Too far",
  switched_off: "Switched off",
  too_late: "Too late",
  not_mapped: "Not mapped",
  not_selected: "Nothing selected",
  not_confirmed: "Not confirmed",
  condition: "Does not apply now",
  limit: "At its limit",
  no_change: "No change",
  locked: "Locked",
  no_undo: "Not undone",
};

export const reasonTitle = (reason) => REASONS[reason] ?? capital(reason.replaceAll("_", " "));
