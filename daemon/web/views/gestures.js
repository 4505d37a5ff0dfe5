// The gesture guide, with the user's own gestures first.

import { button, download, fileButton, note, row } from "../core/controls.js";
import { dialog } from "../core/dialogs.js";
import { h, icon } from "../core/dom.js";
import { whileThere } from "../core/gone.js";
import { follow, named, state } from "../core/state.js";
import { actionTitle, gestureTitle, isBuiltIn, isSteering, sentence } from "../core/words.js";
import { enrol } from "../parts/enrolment.js";
import { animated } from "../parts/hand.js";
import { editMapping } from "../parts/mapping-form.js";
import { practise } from "../parts/practice.js";
import { problems } from "../parts/problems.js";
import { examples, importTaught, taughtButtons } from "../parts/taught.js";
import { recordExamples, teachGesture } from "../parts/teaching.js";

const LISTED = 20; // actions of one gesture

function usesOf(name) {
  const { wake } = state.settings;
  const titles = (key, describe) => state.mappings.filter((mapping) => mapping[key] === name).map(describe);
  return [
    ...(wake.enabled && wake.gesture === name ? ["Wakes handcue"] : []),
    ...titles("gesture", (mapping) => actionTitle(mapping) + (mapping.when_selected ? " (while selected)" : "")),
    ...titles("confirm_with", (mapping) => `Confirms ${actionTitle(mapping)}`),
  ];
}

function details(gesture, close) {
  const { name } = gesture;
  const instead = (act) => () => close(act);
  const uses = usesOf(name).slice(0, LISTED);
  return [
    h(
      ".beside",
      animated(name),
      h(
        ".stack.grow",
        h("p", gesture.description, "."),
        uses.length
          ? h(
              "ul.uses",
              uses.map((use) => h("li", use)),
            )
          : h("small", "It does nothing yet."),
      ),
    ),
    row(
      button(
        "Practise",
        instead(() => practise(gesture)),
        { look: "primary" },
      ),
      state.devices.length > 0 &&
        button(
          "Add an action",
          instead(() => editMapping({ gesture: name })),
        ),
      gesture.kind !== "trained" &&
        !isSteering(name) &&
        button(
          isBuiltIn(gesture) ? "Teach it your way" : "Add examples",
          instead(() => recordExamples(name, gesture.held ? "pose" : "motion")),
        ),
    ),
    examples(name),
    row(taughtButtons(gesture, () => close())),
  ];
}

function tile(gesture) {
  const [title, [use, ...more]] = [gestureTitle(gesture.name), usesOf(gesture.name)];
  const open = async () => {
    const next = await dialog(title, (close) =>
      whileThere(
        { gesture: gesture.name },
        () => details(gesture, close),
        () => [state.mappings, state.devices, state.settings],
      ),
    );
    await next?.();
  };
  const label = [
    animated(gesture.name),
    h("b", title),
    h("small", " ", gesture.description),
    use && h("small.use", " ", use.replace(" (while selected)", ""), more.length > 0 && ` +${more.length}`),
    isBuiltIn(gesture) && named(state.taught, gesture.name) && h("small.use", " Adapted to you"),
  ];
  return button(label, open, { look: "tile", key: `gesture ${gesture.name}` });
}

function guide(gestures, taught, problem) {
  const tiles = (test) => h(".tiles", gestures.filter(test).map(tile));
  const own = gestures.some((gesture) => !isBuiltIn(gesture));
  return [
    h(
      "header.title",
      h("h2", "Your own"),
      row(taught.length > 0 && download("Export all", "api/taught/export"), fileButton("Import", ".zip", importTaught)),
    ),
    problem && note("bad", sentence(problem)),
    own
      ? tiles((gesture) => !isBuiltIn(gesture))
      : h("p.empty", "Show handcue any pose or movement three times, and it knows it."),
    h("h2", "Drags and the pad"),
    tiles(({ name }) => isSteering(name)),
    h("h2", "Poses"),
    tiles(({ kind }) => kind === "pose"),
    h("h2", "Movements"),
    tiles(({ kind }) => kind === "motion"),
  ];
}

export const gesturesView = () => [
  problems(),
  h(
    "header.title",
    h("div", h("h1", "Gestures"), h("small", "Shown as in a mirror. Either hand works.")),
    row(
      button("Practise", () => practise()),
      button("Learn my way…", enrol),
      button([icon("plus"), "Teach a gesture"], teachGesture, { look: "primary" }),
    ),
  ),
  follow(
    () => [state.gestures, state.taught, state.taughtProblem, state.mappings, state.devices, state.settings],
    guide,
  ),
];
