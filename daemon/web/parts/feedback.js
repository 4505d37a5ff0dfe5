// Choosing how handcue answers across the room, and trying that out.

import { post } from "../core/api.js";
import { button, checkbox, input, note, row } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { sentence } from "../core/words.js";
import { instantSetting, setting, settingsForm } from "./setting-form.js";

export const timeInput = () => input("", { type: "time" });

const speaker = () => [
  instantSetting("feedback.sound", "Sounds from this machine's speaker", checkbox(false)),
  instantSetting("feedback.volume", "Loudness", input("", { type: "range", min: 0, max: 1, step: 0.05 })),
];

const throughHomeAssistant = () =>
  h("small", "For a toast on the TV, a coloured light or an action of your own, edit handcue's automation in Home Assistant.");

function trial() {
  const answer = h(".stack", { role: "status" });
  async function test() {
    const { sound_problem: problem } = await post("feedback/test");
    fill(
      answer,
      problem
        ? note("warn", sentence(`no sound: ${problem}`), " The other channels were sent “handcue is here”.")
        : note("good", "Played a sound, and sent “handcue is here” to the other channels."),
    );
  }
  return [row(button("Try the feedback", test), h("a.button", { href: "#screen" }, "Full-screen view")), answer];
}

/** For the first run. */
export const feedbackOffer = () => [
  h("p", h("b", "How should it answer you?"), " From the sofa you cannot see this page."),
  speaker(),
  throughHomeAssistant(),
  trial(),
];

export const feedbackControls = () => [
  speaker(),
  settingsForm(
    [
      h(
        ".pair",
        setting("feedback.quiet_after", "Quiet from", timeInput()),
        setting("feedback.quiet_before", "Quiet until", timeInput()),
      ),
      setting("feedback.awtrix", "AWTRIX display", input(""), "Its MQTT prefix, such as awtrix_a1b2c3."),
    ],
    "Save feedback",
  ),
  throughHomeAssistant(),
  trial(),
];
