// Picking appliances among those that Home Assistant offers, and accepting suggested gestures for them.

import { IF_NEW, get, path, post, put } from "../core/api.js";
import { button, checkbox, note, notify, tag } from "../core/controls.js";
import { fill, h, pause, whileShown } from "../core/dom.js";
import { form } from "../core/forms.js";
import { goneNote, requireThere, whyGone } from "../core/gone.js";
import { refusalText } from "../core/refusals.js";
import { edit, follow, load, named, state } from "../core/state.js";
import { commandTitle, count, gestureTitle, typeTitle } from "../core/words.js";
import { askDoor } from "./door.js";
import { still } from "./hand.js";

const LOOK_MS = 2000; // no event tells of a change in the blueprint

/** Keeps `state.offer` fresh while it is shown. */
export const watchingOffer = (...children) =>
  whileShown(async (signal) => {
    for (; !signal.aborted; await pause(LOOK_MS)) {
      const before = state.offer;
      if (document.hidden) continue;
      await load("offer")
        .then(() => state.offer !== before && load("devices"))
        .catch(() => {}); // the connection reports an outage
    }
  }, children);

function freeName({ name, entity_id }) {
  const base = (/[^/.\s]/.test(name) ? name : entity_id.split(".")[1])
    .replace(/[/\s]+/g, " ")
    .trim()
    .slice(0, 60);
  let candidate = base;
  for (let number = 2; named(state.devices, candidate); number++) candidate = `${base} ${number}`;
  return candidate;
}

function entityRow(entity, onAdded) {
  const title = entity.name || entity.entity_id;
  const add = async () => {
    const [type] = entity.types;
    const asks = named(await get("device-types"), type).ask_door;
    const confirm = asks ? await askDoor(title, entity.guard_reason) : null;
    if (confirm === undefined) return;
    await load("devices");
    const device = await edit(
      put(path`devices/${freeName(entity)}`, { type, entity_id: entity.entity_id, confirm }, IF_NEW),
    );
    onAdded?.(device.name);
  };
  const added = state.devices.some(({ settings }) => settings.entity_id === entity.entity_id);
  return h(
    "li",
    h(".grow", h("b", title), h("small", `${typeTitle(entity.types[0])} · ${entity.entity_id}`)),
    button(added ? "✓ Added" : "Add", added ? () => {} : add, {
      look: added ? "small.good" : "small",
      about: title,
      key: entity.entity_id,
      ariaDisabled: String(added),
    }),
  );
}

const addedRow = ({ name, type, address }) =>
  h("li", h(".grow", h("b", name), h("small", `${typeTitle(type)} · ${address}`)), tag("✓ Added", "good"));

/** What Home Assistant offers, and after that the appliances that were added in another way. */
export const offeredAppliances = (onAdded) =>
  watchingOffer(
    follow(
      () => [state.offer, state.devices],
      (offer, devices) => {
        const usable = offer?.entities.filter(({ types }) => types.length) ?? [];
        const ids = new Set(usable.map(({ entity_id }) => entity_id));
        const others = devices.filter(({ settings }) => !ids.has(settings.entity_id));
        const nothing =
          "Home Assistant offers nothing yet. Pick appliances in its handcue automation, and they appear here.";
        return [
          !usable.length && note("warn", nothing),
          h(
            "ul.list",
            usable.map((entity) => entityRow(entity, onAdded)),
            others.map(addedRow),
          ),
        ];
      },
    ),
  );

function suggestionsForm(name, suggested, onDone) {
  const boxes = suggested.map(() => checkbox(true));
  const rows = suggested.map((mapping, index) =>
    h(
      "li",
      h(
        "label.choice",
        boxes[index],
        still(mapping.gesture),
        h(
          "span.grow",
          h("b", gestureTitle(mapping.gesture)),
          h("small", commandTitle(mapping), mapping.when_selected && ", while selected"),
        ),
      ),
    ),
  );
  const accept = async () => {
    const chosen = suggested.filter((_, index) => boxes[index].checked);
    requireThere({ device: name });
    await edit(post(path`devices/${name}/suggestions`, chosen));
    onDone();
    notify(`${name} has ${count(chosen.length, "new gesture")}`);
  };
  const selector = suggested.find(({ command }) => command === "select");
  const about =
    selector &&
    h(
      "small",
      `“${gestureTitle(selector.gesture)}” selects it for a moment, so the same gestures can serve several appliances.`,
      selector.at_wake && " While it is on, it is selected as soon as handcue wakes.",
    );
  return form([goneNote({ device: name }), about, h("ul.list.columns", rows)], "Use these gestures", accept, {
    others: button("Skip", onDone),
    isUnsaved: () => boxes.some(({ checked }) => checked),
  });
}

/** One appliance at a time, since each suggestion depends on the gestures already in use. */
export const suggestions = (name, onDone) =>
  whileShown(async (_, element) => {
    const fallback = (text) => [note("quiet", text), h(".row", button("Continue", onDone))];
    const none = "There is nothing to suggest. Under Appliances you can choose its gestures yourself.";
    fill(
      element,
      await get(path`devices/${name}/suggestions`).then(
        (suggested) => (suggested.length ? suggestionsForm(name, suggested, onDone) : fallback(none)),
        (error) => fallback(whyGone({ device: name }) ?? refusalText(error)),
      ),
    );
  });
