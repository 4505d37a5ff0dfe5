// Choosing and aiming the camera, and checking left and right.

import { get } from "../core/api.js";
import { button, checkbox, field, input, note, notify, row, select } from "../core/controls.js";
import { confirmed, dialog } from "../core/dialogs.js";
import { h, whileShown } from "../core/dom.js";
import { form } from "../core/forms.js";
import { follow, state, update } from "../core/state.js";
import { plain } from "../core/words.js";
import { instantSetting, isEdited, lockOn, reset, saveControls, saveSettings, setting } from "./setting-form.js";
import { stage } from "./stage.js";
import { editZones } from "./zones.js";

const ROTATIONS = [
  [0, "Not at all"],
  [90, "A quarter turn"],
  [180, "A half turn"],
  [270, "Three quarters"],
];

const isAddress = (source) => source.includes("://");

function askAddress() {
  const { source } = state.settings.camera;
  const address = input(isAddress(source) ? source : "", { name: "camera.source", required: true, inputMode: "url" });
  const hint = "Such as rtsp://user:password@192.168.1.20/stream. Its maker's manual has the exact form.";
  return dialog("A network camera", (close) =>
    form(field("Address", address, hint), "Use this camera", async ({ overwrite }) => {
      await saveSettings({ "camera.source": address.value }, overwrite ? {} : { "camera.source": source });
      close();
    }),
  );
}

/** A key press moves a list to its next entry, so nothing is saved until the button is pressed. */
function sourceForm(source, found) {
  const choices = new Map([["auto", "The first one found"], ...found.map((camera) => [camera.source, camera.name])]);
  if (!choices.has(source)) choices.set(source, source);
  const list = select([...choices]);
  async function save(options) {
    const consequence = `The address ${source} and its login are forgotten.`;
    if (isAddress(source) && !(await confirmed("Give up the network camera?", consequence, "Switch"))) reset(list);
    else await saveControls([list], options);
    showButton();
  }
  const element = form(setting("camera.source", "Camera", list), "Switch to this camera", save, {
    isUnsaved: () => isEdited(list),
  });
  const showButton = () => (element.lastChild.hidden = !isEdited(list));
  list.onchange = showButton;
  showButton();
  return element;
}

const cameraState = () =>
  follow(
    () => [
      state.status.camera.problem,
      state.status.camera.state,
      state.status.camera.name,
      state.status.light,
      state.history.at(-1)?.reason,
    ],
    (problem, condition, name, light, reason) => {
      if (problem) return note("bad", plain(problem));
      if (condition !== "streaming") return null;
      if (light === "too dark") return note("warn", "It is too dark. Turn on a lamp that shines on you.");
      if (reason === "too_far") return note("warn", "The last hand that it saw was too small. Move the camera closer.");
      return note("good", `Watching ${name}.`);
    },
  );

export function cameraChoice() {
  const search = async () => update({ cameras: await get("cameras") });
  const searchAndTell = async () => {
    await search();
    const names = state.cameras.map(({ name }) => name);
    notify(names.length ? `Found ${names.join(", ")}` : "No camera is plugged in", names.length ? "good" : "warn");
  };
  const locked = Boolean(lockOn("camera.source"));
  return [
    cameraState(),
    whileShown(
      () => search().catch(() => {}),
      follow(() => [state.settings.camera.source, state.cameras], sourceForm),
    ),
    row(
      button("Search", searchAndTell, { look: "small", disabled: locked }),
      button("Network camera…", askAddress, { look: "small", disabled: locked }),
      button("Zones…", editZones, { look: "small", disabled: Boolean(lockOn("tracking.zones")) }),
    ),
    instantSetting("camera.rotation", "Turn the picture upright by", select(ROTATIONS, null, { "data-number": "" })),
  ];
}

export const stageWithSides = () => stage({ overlay: h(".sides", h("span", "Your left"), h("span", "Your right")) });

export const sidesCheck = () =>
  instantSetting(
    "camera.mirrored",
    "Swap left and right",
    checkbox(false),
    "Face the camera and hold a hand out to your right. Tick or untick this if it shows on the wrong side.",
  );
