// First run, step by step. Each step saves its own part, so it can be left and taken up again.

import { button, card, note, row } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { follow, state } from "../core/state.js";
import { saveAll, unsavedIn } from "../core/unsaved.js";
import { gestureTitle } from "../core/words.js";
import { cameraChoice, sidesCheck, stageWithSides } from "../parts/camera.js";
import { editDevice } from "../parts/device-form.js";
import { enrolmentOffer } from "../parts/enrolment.js";
import { feedbackOffer } from "../parts/feedback.js";
import { animated } from "../parts/hand.js";
import { blueprintSteps, brokerForm } from "../parts/home-assistant.js";
import { offeredAppliances, suggestions, watchingOffer } from "../parts/offer.js";
import { problemWith, problems } from "../parts/problems.js";
import { seatCheck } from "../parts/seat.js";
import { stage } from "../parts/stage.js";

/** What still stands between a gesture and an appliance, each as `[text, step]`. */
function lacking() {
  const { status, devices, mappings, offer } = state;
  const used = devices.filter(({ name }) => mappings.some(({ device }) => device === name));
  const refused = used.filter(({ allowed }) => allowed === false).map(({ name }) => name);
  return [
    !status.enabled && ["Gesture control is switched off. Use the switch at the top."],
    status.enabled && status.camera.state !== "streaming" && ["No camera gives a picture.", 1],
    !status.broker.connected && ["The broker is not connected.", 3],
    (!offer || problemWith("Home Assistant")) &&
      used.some(({ settings }) => settings.entity_id) && ["Home Assistant does not answer.", 4],
    refused.length > 0 && [`Its automation in Home Assistant does not allow ${refused.join(", ")}.`, 4],
    !mappings.length && ["No gesture operates anything yet.", 5],
  ].filter(Boolean);
}

function howToUse() {
  const { wake } = state.settings;
  const advice = wake.enabled
    ? `To wake handcue, show “${gestureTitle(wake.gesture)}” and hold still. Then make a gesture. After ${wake.stay_awake} idle seconds it sleeps again.`
    : "Make a gesture whenever you like.";
  return h(".beside", wake.enabled && animated(wake.gesture), h("p.grow", advice));
}

const summary = () =>
  watchingOffer(
    follow(
      () => [JSON.stringify(lacking()), state.status.problems.length > 0, state.settings],
      (_, troubled) => {
        const missing = lacking().map(([text, step]) =>
          note("warn", text, step && [" ", h("a", { href: `#setup/${step}` }, `Go to step ${step}`)]),
        );
        const heading = missing.length ? "Not ready yet" : troubled ? "Nearly there" : "All set";
        return [h("h2", { tabIndex: -1 }, heading), missing.length ? missing : [howToUse(), enrolmentOffer()]];
      },
    ),
  );

function suggestEach() {
  const place = h(".stack");
  const waiting = state.devices.filter(({ name }) => !state.mappings.some(({ device }) => device === name));
  const next = () => {
    const name = waiting.shift()?.name;
    place.classList.toggle("unfinished", Boolean(name));
    fill(place, name ? [h("h2", { tabIndex: -1 }, `Suggested for ${name}`), suggestions(name, next)] : summary());
    place.querySelector("h2")?.focus();
  };
  next();
  return place;
}

const STEPS = [
  [
    "Camera",
    "Choose and aim the camera",
    () => [
      h(
        "p",
        `Sit where you usually do, and hold up “${gestureTitle(state.settings.wake.gesture)}” until it is seen.`,
      ),
      stage(),
      seatCheck(),
      cameraChoice(),
    ],
  ],
  [
    "Sides",
    "Check left and right",
    () => [h("p", "The picture should behave like a mirror."), stageWithSides(), sidesCheck()],
  ],
  [
    "Broker",
    "Connect to the MQTT broker",
    () => [
      h("p", "The broker carries messages to Home Assistant. Enter the one that its MQTT integration uses."),
      brokerForm(),
    ],
  ],
  [
    "Blueprint",
    "Let Home Assistant take commands",
    () => [h("p", "One automation does it, and only for the appliances that you allow."), blueprintSteps()],
  ],
  [
    "Appliances",
    "Pick your appliances",
    () => [
      h("p", "These are the ones that you allowed in Home Assistant."),
      offeredAppliances(),
      row(button("Add one by hand…", () => editDevice())),
    ],
  ],
  ["Gestures", "Choose their gestures", suggestEach],
];

/** Next and Finish save what the step holds. It stays if there is more to see: a refusal, the broker's answer, another appliance. */
async function saveFirst(event) {
  const [unsaved, { href }] = [unsavedIn(document), event.currentTarget];
  if (!unsaved.length) return;
  event.preventDefault();
  if ((await saveAll(unsaved)) && !document.querySelector(".unfinished, [name='mqtt.host']")) location.href = href;
}

export function setupView(step) {
  const index = STEPS[step - 1] ? step - 1 : 0;
  const [, title, content] = STEPS[index];
  const address = (place) => `#setup/${place + 1}`;
  const trail = STEPS.map(([name], place) =>
    h(
      place <= index ? "li.reached" : "li",
      h("a", { href: address(place), ariaCurrent: place === index ? "step" : null }, h("span", name)),
    ),
  );
  const last = index === STEPS.length - 1;
  return h(
    ".narrow.stack",
    h("ol.trail", { ariaLabel: "Steps" }, trail),
    h("div", h("small", `Step ${index + 1} of ${STEPS.length}`), h("h1", title)),
    // The steps tell of these in their own words, and before their turn they are no fault.
    problems("Camera", "Broker", "Home Assistant", ...(last ? [] : ["Light", "Blueprint"])),
    card(null, content()),
    last && card(null, feedbackOffer()),
    row(
      index > 0 && h("a.button", { href: address(index - 1) }, "Back"),
      h(
        last ? "a.button.end" : "a.button.primary.end",
        { href: last ? "#live" : address(index + 1), onclick: saveFirst },
        last ? "Finish" : "Next",
      ),
    ),
  );
}
