// Settings.

import { post } from "../core/api.js";
import { button, card, checkbox, download, input, numberInput, options, row, select } from "../core/controls.js";
import { mayLeave } from "../core/dialogs.js";
import { fill, h, whileShown } from "../core/dom.js";
import { named, state, watch } from "../core/state.js";
import { gestureTitle } from "../core/words.js";
import { backupControls } from "../parts/backup.js";
import { cameraChoice, sidesCheck, stageWithSides } from "../parts/camera.js";
import { blueprintSteps, brokerForm } from "../parts/home-assistant.js";
import { problems } from "../parts/problems.js";
import { isEdited, reset, setting, settingsForm } from "../parts/setting-form.js";

function recognitionForm() {
  const pose = select([]);
  const listPoses = (signal) =>
    watch(
      signal,
      () => [state.gestures],
      (gestures) => {
        const chosen = isEdited(pose) && named(gestures, pose.value)?.name;
        fill(pose, options(gestures.filter(({ held }) => held).map(({ name }) => [name, gestureTitle(name)])));
        reset(pose);
        if (chosen) pose.value = chosen;
      },
    );
  return settingsForm(
    [
      setting(
        "recognition.sensitivity",
        "Sensitivity",
        input("", { type: "range", min: 0, max: 1, step: 0.01 }),
        "Further right accepts sloppier gestures, and makes more mistakes.",
      ),
      setting(
        "wake.enabled",
        "Obey only after the waking pose",
        checkbox(false),
        "Without it, talking with your hands can operate things.",
      ),
      whileShown(listPoses, setting("wake.gesture", "Waking pose", pose)),
      h(
        ".pair",
        setting("wake.hold", "Seconds to hold it", numberInput()),
        setting("wake.stay_awake", "Seconds it stays awake", numberInput()),
      ),
    ],
    "Save",
  );
}

async function logOut() {
  if (!(await mayLeave(document))) return;
  await post("logout");
  document.querySelector("main").replaceChildren(); // or the browser would ask about its forms again
  location.reload();
}

export const settingsView = () => [
  problems("Camera", "Light", "Broker"),
  h("header.title", h("h1", "Settings"), h("a.button", { href: "#setup" }, "Set up step by step")),
  h(
    ".cards.two",
    h(".stack", card("Camera", stageWithSides(), cameraChoice(), sidesCheck()), card("Recognition", recognitionForm())),
    h(
      ".stack",
      card("MQTT broker", brokerForm()),
      card("Home Assistant", blueprintSteps()),
      card(
        "Backup and help",
        backupControls(),
        row(
          download("Download diagnostics", "api/diagnostics"),
          h("a.button", { href: "docs" }, "REST API"),
          button("Log out", logOut),
        ),
        h("small", `handcue ${state.status.version}`),
      ),
    ),
  ),
];
