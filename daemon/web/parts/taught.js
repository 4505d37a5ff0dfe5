// Looking after taught gestures: their examples, names, deletion and import.

import { patch, path, post, request } from "../core/api.js";
import { button, download, field, input, note, tag } from "../core/controls.js";
import { ask, confirmed, dialog, tell } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { form } from "../core/forms.js";
import { goneNote, requireThere } from "../core/gone.js";
import { edit, follow, named, state } from "../core/state.js";
import { actionTitle, gestureTitle, isBuiltIn, plain, sentence } from "../core/words.js";
import { offerUndo, removeUndoably } from "./earlier.js";

export const taughtOf = (name) => named(state.taught, name);

/** What else goes or changes with a gesture of the user's own. */
function consequencesOfDeleting(name) {
  const titles = (test) => state.mappings.filter(test).map(actionTitle).join(", ");
  const does = titles(({ gesture }) => gesture === name);
  const confirms = titles(({ gesture, confirm_with }) => gesture !== name && confirm_with === name);
  return [
    does && `What it does goes with it: ${does}.`,
    confirms && `It confirms ${confirms}, which will wait for the usual confirming gesture instead.`,
  ].filter(Boolean);
}

/** Deletes one example or mistake, or without `clip` the gesture. Gives what to say, and how to undo it. */
async function forget(name, clip) {
  requireThere({ gesture: name });
  const taught = taughtOf(name);
  const whole = !clip || (taught.examples.length === 1 && taught.examples[0].id === clip.id);
  const consequences = whole && !taught.built_in ? consequencesOfDeleting(name) : [];
  const explanation = ["Its examples are deleted.", ...consequences].join(" ");
  if ((!clip || consequences.length) && !(await confirmed(`Delete “${name}”?`, explanation, "Delete"))) return null;
  // Damaged examples cannot be exported, and must still be deletable.
  const copy = await request(path`taught/export?id=${taught.id}`).then(
    (answer) => answer.blob(),
    () => null,
  );
  const address = clip ? path`taught/${taught.id}/examples/${clip.id}` : path`taught/${taught.id}`;
  const remap = await removeUndoably(`${address}?unmap=${consequences.length > 0}`);
  const undo = async () => {
    await edit(post(`taught/import${whole ? "" : "?clash=merge"}`, copy));
    await remap?.();
  };
  return [clip ? "Deleted" : `Deleted “${name}”`, copy && undo];
}

function exampleList(name) {
  const taught = taughtOf(name);
  if (!taught) return null;
  const line = (title, clip, ...verdict) => {
    const discard = async () => {
      const deleted = await forget(name, clip);
      if (deleted) offerUndo(...deleted);
    };
    return h(
      "li",
      h(".grow", h("b", title), " ", verdict),
      button("Discard", discard, { look: "small", about: title }),
    );
  };
  const verdict = ({ warnings }) =>
    warnings.length ? [tag("Check", "warn"), warnings.map(({ text }) => h("small", plain(text)))] : tag("Good", "good");
  return [
    h(
      "ul.list",
      taught.examples.map((clip, index) => line(`Example ${index + 1}`, clip, verdict(clip))),
      taught.mistakes.map((clip, index) =>
        line(`Mistake ${index + 1}`, clip, h("small", "Movements like this one are ignored.")),
      ),
    ),
    taught.advice && note("quiet", sentence(taught.advice)),
  ];
}

/** The user's examples of a gesture, each with its verdict, and the movements marked as mistakes for it. */
export const examples = (name) =>
  follow(
    () => [JSON.stringify(taughtOf(name))],
    () => exampleList(name),
  );

/** Calls `accept(name)` with a name that no other gesture has, by any spelling that the page shows. */
export function askName(title, label, { present = "", accept, more }) {
  const name = input(present, { required: true, maxLength: 40, pattern: ".*\\S.*" });
  const folded = (text) => text.toLowerCase().replace(/[\s_-]+/g, " ");
  const content = [
    goneNote({ gesture: present }),
    field("Name", name, "Anything you like, such as “Lights out”."),
    more,
  ];
  return dialog(title, (close) =>
    form(content, label, async () => {
      requireThere({ gesture: present });
      const typed = name.value.normalize().trim().replace(/\s+/g, " ");
      const twin = state.gestures.find(
        (other) =>
          other.name !== present &&
          [other.name, gestureTitle(other.name)].some((text) => folded(text) === folded(typed)),
      );
      if (twin)
        throw new Error(
          `there is already a gesture “${gestureTitle(twin.name)}”. Open it in the guide to add examples`,
        );
      await accept?.(typed);
      close(typed);
    }),
  );
}

/** `onGone` is called once the gesture no longer exists under this name. */
export function taughtButtons(gesture, onGone) {
  const taught = taughtOf(gesture.name);
  if (!taught || isBuiltIn(gesture)) return null;
  const accept = (name) => edit(patch(path`taught/${taught.id}`, { name }));
  const rename = async () =>
    (await askName("Rename the gesture", "Rename", { present: taught.name, accept })) && onGone();
  const discard = async () => {
    const deleted = await forget(gesture.name);
    if (!deleted) return;
    onGone();
    offerUndo(...deleted);
  };
  return [
    button("Rename", rename),
    download("Export", path`api/taught/export?id=${taught.id}`),
    button("Delete", discard, { look: "danger.end" }),
  ];
}

function importedLine({ name, exported_as, outcome }) {
  const [title, renamed] = [`“${gestureTitle(exported_as)}”`, name !== exported_as];
  if (outcome === "unchanged") return `${title} was already here${renamed ? `, as “${name}”` : ""}.`;
  if (outcome === "merged") return `The examples of ${title} joined ${renamed ? `those of “${name}”` : "yours"}.`;
  return `${title} was added${renamed ? `, as “${name}”` : ""}.`;
}

export async function importTaught(file) {
  const send = (query = "") => edit(post(`taught/import${query}`, file));
  const imported = await send().catch(async (error) => {
    if (error.status !== 409) throw error;
    const explanation = `${sentence(error.message.split(/[;.] /)[0])} Nothing has been imported yet.`;
    const clash = await ask("That name is in use", explanation, [
      ["Keep both", "keep_both", "primary"],
      ["Add its examples to mine", "merge"],
      ["Cancel", null],
    ]);
    return clash && send(`?clash=${clash}`);
  });
  if (imported) tell("Import", imported.length ? imported.map(importedLine) : ["The file holds no gesture."]);
}
