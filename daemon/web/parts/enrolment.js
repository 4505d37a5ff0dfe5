// One person makes each mapped gesture from their seat. handcue learns their way, and shows which ones work for them.

import { post } from "../core/api.js";
import { button, note, row } from "../core/controls.js";
import { dialog } from "../core/dialogs.js";
import { fill, h, pause, whileShown } from "../core/dom.js";
import { refusalText } from "../core/refusals.js";
import { edit, follow, named, state } from "../core/state.js";
import { gestureTitle } from "../core/words.js";
import { animated } from "./hand.js";
import { editMapping } from "./mapping-form.js";
import { withoutCommands } from "./practice.js";
import { stage } from "./stage.js";

const SECONDS = 2.5; // of one try
const READING_MS = 1500; // to see which gesture is next
const [LEAST, MOST] = [2, 3]; // tries
const SPARES = ["thumb_up", "thumb_down", "ok", "rock", "call", "swipe_left", "swipe_right"]; // most dependable first

const mapped = () => state.gestures.filter(({ kind, mapped }) => mapped && ["motion", "pose"].includes(kind));
const spare = () => SPARES.find((name) => !named(state.gestures, name).mapped && name !== state.settings.wake.gesture);

function verdict({ obeyed, heard, advice }) {
  if (obeyed) return "Works for you.";
  return advice ?? (heard.length ? `It was taken for ${heard.map(gestureTitle).join(" and ")}.` : "It was missed.");
}

async function replace(name) {
  const gesture = spare();
  const uses = state.mappings.filter((mapping) => mapping.gesture === name);
  for (const { id } of uses) await editMapping({ id }, { gesture });
}

function result(made) {
  const offer = follow(
    () => [named(state.gestures, made.gesture).mapped, spare()],
    (inUse, other) => {
      const label = other ? `Replace with “${gestureTitle(other)}”…` : "Replace…";
      return inUse ? button(label, () => replace(made.gesture)) : "Replaced.";
    },
  );
  const text = [h("b", gestureTitle(made.gesture)), ": ", verdict(made)];
  return made.obeyed ? note("good", text) : note("warn", text, " ", offer);
}

function enrolling(close) {
  const [cue, shown, results] = [h(".cue", { role: "status" }), h(".inset"), h(".stack", { role: "status" })];
  let life;
  cue.style.setProperty("--seconds", `${SECONDS}s`);

  /** The last try tells whether it works: by then the earlier ones have been learnt. */
  async function tryOut(gesture) {
    fill(shown, animated(gesture));
    for (let tries = 1; ; tries++) {
      fill(cue, h("span", tries > 1 ? "Again" : gestureTitle(gesture)));
      await pause(tries > 1 ? READING_MS / 3 : READING_MS);
      cue.classList.add("recording");
      fill(cue, h("span", "Now!"));
      const made = await post("enrolment", { gesture, seconds: SECONDS }, { signal: life }).finally(() =>
        cue.classList.remove("recording"),
      );
      if (tries === MOST || (made.obeyed && tries >= LEAST)) return made;
    }
  }

  async function run() {
    fill(results);
    cue.scrollIntoView({ block: "nearest" });
    for (let left = 5; left > 0 && !life.aborted; left--) {
      fill(cue, h("b", left));
      await pause(1000);
    }
    try {
      for (const { name } of mapped()) results.append(result(await tryOut(name)));
      results.append(h("p", "That is all. Someone else can press Start now."));
    } catch (error) {
      results.append(note("bad", refusalText(error)));
    }
    [cue, shown].forEach((element) => fill(element));
    await edit(Promise.resolve());
  }

  return [
    withoutCommands(close),
    whileShown((signal) => (life = signal)),
    h("p", "Press Start and sit in your usual place. At each “Now!”, make the gesture once, your own way."),
    !mapped().length && note("quiet", "Only poses and movements that operate something are learnt. There are none yet."),
    stage({ overlay: [cue, shown] }),
    row(button("Start", run, { look: "primary" }), button("Done", () => close())),
    results,
  ];
}

export const enrol = () => dialog("Let handcue learn your way", enrolling, "wide");

export const enrolmentOffer = () =>
  follow(
    () => [mapped().length],
    (count) =>
      count > 0 && [
        h("p", "Everyone gestures differently. In about a minute, handcue learns how you make yours."),
        row(button("Learn my way…", enrol)),
      ],
  );
