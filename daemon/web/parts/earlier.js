// Going back to a config that was replaced: from a list, or with Undo after a removal.

import { STALE, exchange, get, ifMatch, path, post } from "../core/api.js";
import { button, notify } from "../core/controls.js";
import { dialog } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { edit } from "../core/state.js";
import { count } from "../core/words.js";

const SECTIONS = {
  name: "the name",
  camera: "the camera",
  mqtt: "the broker",
  wake: "waking",
  recognition: "sensitivity",
  tracking: "zones or tracking",
  devices: "appliances",
  mappings: "actions",
};
const KEPT_AS_THEY_ARE = ["enabled", "http"];

const newestEarlier = async () => (await get("config/history"))[0]?.id;
const goBackTo = (id, options) => edit(post(path`config/history/${id}/restore`, undefined, options));

/** Gives a function that puts the config back as it was, or null if that has not changed. */
export async function removeUndoably(address, version) {
  const before = await newestEarlier();
  const removal = await edit(exchange("DELETE", address, undefined, version && ifMatch(version)));
  const id = await newestEarlier();
  if (id === before) return null;
  return () =>
    goBackTo(id, ifMatch(removal.version)).catch((error) => {
      if (error.status !== STALE) throw error;
      throw new Error("something else has changed since. You can go back under Settings, Earlier versions");
    });
}

export function offerUndo(text, undo) {
  const act = () => undo().then(() => notify("Put back"));
  notify(text, "quiet", undo && button("Undo", act, { look: "small" }));
}

function earlierRow({ id, ts, devices, mappings, differs }, close) {
  const time = new Date(1000 * ts).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
  const parts = differs.filter((key) => !KEPT_AS_THEY_ARE.includes(key)).map((key) => SECTIONS[key] ?? key);
  const goBack = async () => {
    await goBackTo(id);
    close();
    notify(`The settings are as they were until ${time}`);
  };
  return h(
    "li",
    h(
      ".grow",
      h("b", `Until ${time}`),
      h(
        "small",
        `${count(devices, "appliance")}, ${count(mappings, "action")}. `,
        parts.length ? `Differs in ${parts.join(", ")}.` : "The same as now.",
      ),
    ),
    parts.length > 0 && button("Go back", goBack, { look: "small", about: `to the version until ${time}` }),
  );
}

export async function chooseEarlier() {
  const earlier = await get("config/history");
  return dialog("Earlier versions", (close) => [
    h("p", "Going back replaces your settings, appliances and actions. Those of now are kept here in their turn."),
    earlier.length
      ? h(
          "ul.list",
          earlier.map((version) => earlierRow(version, close)),
        )
      : h("p.empty", "Nothing has been changed yet."),
  ]);
}
