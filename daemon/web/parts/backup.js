// Backups, and the earlier versions that the daemon keeps by itself.

import { put } from "../core/api.js";
import { button, checkbox, download, field, fileButton, input, notify, row } from "../core/controls.js";
import { dialog, tell } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { form } from "../core/forms.js";
import { edit } from "../core/state.js";
import { count, plain } from "../core/words.js";
import { chooseEarlier } from "./earlier.js";
import { saveSettings } from "./setting-form.js";

const KEPT = { name: "name", camera: "camera", mqtt: "broker" };

/** Where a secret that the backup lacks is entered. */
function placeOf([section, name, , command]) {
  if (section === "devices") return `The payload of “${command}” for ${name}`;
  return { mqtt: "The broker's password", camera: "The camera's login" }[section];
}

function report({ devices, mappings, gestures, kept, missing }) {
  const own = kept.map((key) => KEPT[key] ?? key);
  return [
    `It has ${count(devices, "appliance")}, ${count(mappings, "action")} and ${count(gestures, "taught gesture")}.`,
    own.length > 0 && `This handcue keeps its own ${new Intl.ListFormat("en-GB").format(own)}.`,
    ...missing.map(({ path, message }) => plain(message, placeOf(path))),
  ].filter(Boolean);
}

const ASKED = { "mqtt.password": "The broker's password", "camera.source": "The camera's address, with its login" };

/** Says what was restored, and asks for the logins that the backup leaves out. */
function conclude(answer) {
  const keys = answer.missing.map(({ path }) => path.join(".")).filter((key) => key in ASKED);
  if (!keys.length) return tell("Restored", report(answer));
  const controls = keys.map((name) => input("", { name, type: name === "mqtt.password" ? "password" : "text" }));
  const content = [report(answer).map((line) => h("p", line)), controls.map((it) => field(ASKED[it.name], it))];
  const typed = () => Object.fromEntries(controls.filter(({ value }) => value).map(({ name, value }) => [name, value]));
  return dialog("Restored", (close) =>
    form(content, "Save", async () => close(await saveSettings(typed())), { others: button("Later", () => close()) }),
  );
}

async function restore(file) {
  const isZip = (await file.slice(0, 2).text()) === "PK"; // else it is a config alone
  const [everything, mappingsOnly] = [checkbox(false), checkbox(false)];
  everything.onchange = () => (mappingsOnly.checked = false);
  mappingsOnly.onchange = () => (everything.checked = false);
  const content = [
    h(
      "p",
      `Your settings, appliances and actions are replaced by those in ${file.name}. Those of now are kept under Earlier versions. Its taught gestures join yours.`,
    ),
    field(
      "Also take its name, camera and broker",
      everything,
      "Only if this machine replaces the one that made the backup.",
    ),
    isZip && field("Take only its appliances, actions and gestures", mappingsOnly, "To copy one room to another."),
  ];
  const choice = () => (mappingsOnly.checked ? "mappings_only=true" : `everything=${everything.checked}`);
  const send = () =>
    edit(put(`${isZip ? "backup" : "config"}?${choice()}`, file)).catch(({ message }) => {
      throw new Error(message); // without its paths, which are the file's and not the screen's
    });
  const restored = await dialog("Restore this backup?", (close) =>
    form(content, "Replace", async () => close({ answer: await send() }), {
      others: button("Cancel", () => close()),
      isUnsaved: () => false,
    }),
  );
  if (restored?.answer) conclude(restored.answer);
  else if (restored) notify("Restored");
}

export const backupControls = () => [
  h("small", "A backup holds your settings, appliances, actions and taught gestures, and no password."),
  row(
    download("Download a backup", "api/backup"),
    fileButton("Restore a backup", ".zip,.yaml,.yml,.json", restore),
    button("Earlier versions…", chooseEarlier),
  ),
];
