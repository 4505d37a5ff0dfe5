// Recording examples of a gesture.

import { post } from "../core/api.js";
import { button, field, fileButton, note, row, select } from "../core/controls.js";
import { dialog } from "../core/dialogs.js";
import { fill, h, pause, whileShown } from "../core/dom.js";
import { refusalText } from "../core/refusals.js";
import { edit, follow, named, state } from "../core/state.js";
import { gestureTitle } from "../core/words.js";
import { editMapping } from "./mapping-form.js";
import { withoutCommands } from "./practice.js";
import { stage } from "./stage.js";
import { askName, examples, taughtOf } from "./taught.js";

const RECORDING_S = 3;
const WANTED = 3; // examples
const LEAST = 2;
const KINDS = [
  ["motion", "A movement"],
  ["pose", "A pose, held still"],
];
const HOW = { motion: "make the movement once", pose: "show the pose and hold it still" };
const COUNTDOWNS = [
  [3, "3 seconds"],
  [10, "10 seconds, to reach the sofa"],
];

function recorder(name, kind, close) {
  const [cue, problem] = [h(".cue", { role: "status" }), h("p.note.bad", { role: "alert" })];
  const countdown = select(COUNTDOWNS);
  let shown;

  async function add(saving) {
    problem.textContent = "";
    await edit(saving()).catch((error) => (problem.textContent = refusalText(error)));
    cue.classList.remove("recording");
    fill(cue);
  }

  async function record() {
    cue.scrollIntoView({ block: "nearest" });
    for (let left = Number(countdown.value); left > 0; left--) {
      fill(cue, h("b", left));
      await pause(1000);
      if (shown.aborted) return;
    }
    cue.classList.add("recording");
    fill(cue, h("span", "Now!"));
    // Closing the window hangs up, and then the daemon saves nothing.
    await post("taught/record", { name, kind, seconds: RECORDING_S }, { signal: shown });
  }

  const buttons = (recorded, mappable) => {
    const enough = recorded >= WANTED;
    return [
      button(enough ? "Record another" : `Record example ${recorded + 1}`, () => add(record), {
        look: enough ? "" : "primary",
        key: "record",
      }),
      recorded >= LEAST &&
        button(mappable ? "Choose what it does" : "Done", () => close(mappable), { look: enough ? "primary" : "" }),
    ];
  };
  const progress = () => [
    taughtOf(name)?.examples.length ?? 0,
    state.devices.length > 0 && !named(state.gestures, name)?.mapped,
  ];
  const upload = (file) => add(() => post(`taught/upload?${new URLSearchParams({ name, kind })}`, file));
  cue.style.setProperty("--seconds", `${RECORDING_S}s`);
  return [
    withoutCommands(close),
    whileShown((signal) => (shown = signal)),
    h("p", `After the countdown, ${HOW[kind]}. Three examples work well. Nothing is operated meanwhile.`),
    state.demo?.drawn &&
      note("warn", "This demo has no camera. Plug one in and start it again, or add a recording under “More options”."),
    stage({ overlay: cue }),
    row(follow(progress, buttons)),
    problem,
    h(".stack", { role: "status" }, examples(name)),
    h(
      "details",
      h("summary", "More options"),
      h(".stack", field("Countdown", countdown), row(fileButton("Add a recording from a file", ".jsonl,.gz", upload))),
    ),
  ];
}

export async function recordExamples(name, kind) {
  const mapIt = await dialog(`Teach: ${gestureTitle(name)}`, (close) => recorder(name, kind, close), "wide");
  if (mapIt) await editMapping({ gesture: name });
}

export async function teachGesture() {
  const kind = select(KINDS);
  const name = await askName("Teach a gesture", "Next", { more: field("Kind", kind) });
  if (name) await recordExamples(name, kind.value);
}
