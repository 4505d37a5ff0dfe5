// Appliances, each with the gestures that operate it.

import { button, card, note, row, tag } from "../core/controls.js";
import { dialog } from "../core/dialogs.js";
import { h, icon } from "../core/dom.js";
import { follow, state } from "../core/state.js";
import { commandTitle, conditionTitle, gestureTitle, isDrag, plain, typeTitle } from "../core/words.js";
import { editDevice } from "../parts/device-form.js";
import { doorNote } from "../parts/door.js";
import { still } from "../parts/hand.js";
import { editMapping } from "../parts/mapping-form.js";
import { offeredAppliances, suggestions, watchingOffer } from "../parts/offer.js";
import { problems } from "../parts/problems.js";
import { needsConfirming, testCommand, testDevice } from "../parts/testing.js";

const suggest = (name) => dialog(`Gestures for ${name}`, (close) => suggestions(name, () => close()));

async function addAppliance() {
  const name = await dialog("Add an appliance", (close) => [
    h("p", "These are the ones that you picked in the handcue automation in Home Assistant."),
    offeredAppliances(close),
    row(
      button("Add one by hand…", async () => {
        const added = await editDevice();
        if (added) close(added);
      }),
    ),
  ]);
  if (name) await suggest(name);
}

function mappingRow(mapping) {
  const about = `${gestureTitle(mapping.gesture)}: ${commandTitle(mapping)}`;
  const action = (label, act) =>
    button(label, () => act(mapping), { look: "small", about, key: `${label} ${mapping.id}` });
  return h(
    "li",
    still(mapping.gesture),
    h(
      ".grow",
      h("b", gestureTitle(mapping.gesture)),
      h(
        "small",
        commandTitle(mapping),
        mapping.repeat && [" ", tag("repeats")],
        mapping.when && `, ${conditionTitle(mapping.when)}`,
        !isDrag(mapping.gesture) && needsConfirming(mapping) && [" ", tag("asks first")],
      ),
      mapping.warning && h("small", tag("Cannot work", "warn"), " ", plain(mapping.warning)),
    ),
    !isDrag(mapping.gesture) && action("Test", testCommand),
    action("Edit", editMapping),
  );
}

function applianceCard(device, mappings) {
  const { name } = device;
  const [always, scoped] = [false, true].map((wanted) =>
    mappings.filter(({ when_selected }) => when_selected === wanted),
  );
  const selector = always.find(({ command }) => command === "select");
  const action = (label, act, look = "small") => button(label, act, { look, about: `(${name})` });
  return card(
    null,
    h(
      "header.line",
      h(".grow", h("h2", name), h("small", `${typeTitle(device.type)} · ${device.address}`)),
      action("Test", () => testDevice(name)),
      action("Edit", () => editDevice(name)),
    ),
    device.allowed === false &&
      note("warn", "Home Assistant will refuse this one. Pick it in the handcue automation there."),
    device.ask_door && doorNote(device),
    always.length > 0 && h("ul.list", always.map(mappingRow)),
    scoped.length > 0 && [
      selector
        ? h("h3", `After “${gestureTitle(selector.gesture)}” has selected it`)
        : note("warn", "These need a gesture that selects this appliance."),
      h("ul.list", scoped.map(mappingRow)),
    ],
    !mappings.length && h("p.empty", "No gesture operates it yet."),
    row(
      action([icon("plus"), "Add a gesture"], () => editMapping({ device: name })),
      action("Suggest gestures", () => suggest(name)),
    ),
  );
}

function cards(devices, mappings) {
  if (!devices.length)
    return card(
      null,
      h("p.empty", "No appliances yet. ", h("a", { href: "#setup" }, "Set handcue up"), ", or add one."),
    );
  const byDevice = new Map(devices.map(({ name }) => [name, []]));
  for (const mapping of mappings) byDevice.get(mapping.device)?.push(mapping);
  return h(
    ".cards",
    devices.map((device) => applianceCard(device, byDevice.get(device.name))),
  );
}

export const appliancesView = () => [
  problems("Mappings"),
  h(
    "header.title",
    h("h1", "Appliances"),
    button([icon("plus"), "Add an appliance"], addAppliance, { look: "primary" }),
  ),
  watchingOffer(follow(() => [state.devices, state.mappings, state.gestures], cards)),
];
