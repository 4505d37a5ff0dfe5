// What the daemon says needs attention, each with the way to put it right.

import { note } from "../core/controls.js";
import { h } from "../core/dom.js";
import { follow, state } from "../core/state.js";
import { actionTitle, count, gestureTitle, plain, sentence } from "../core/words.js";

// A problem reads "Part: what is wrong".
const REMEDIES = {
  Camera: ["#setup/1", "Check the camera"],
  Broker: ["#setup/3", "Check the broker"],
  Name: ["#setup/3", "Rename this camera"],
  "Home Assistant": ["#setup/4", "Check the automation"],
  Mappings: ["#appliances", "See why"],
  Blueprint: ["#setup/4", "Import the blueprint"],
};

const partOf = (problem) => problem.split(":")[0];

export const problemWith = (part) => state.status.problems.find((problem) => partOf(problem) === part);

function wording(problem) {
  // The file's own keys are the right names for what is wrong in the file.
  if (partOf(problem) === "Config") return sentence(problem);
  const dead = partOf(problem) === "Mappings" ? state.mappings.filter(({ warning }) => warning) : [];
  if (!dead.length) return plain(problem);
  const more = dead.length > 1 ? ` and ${count(dead.length - 1, "other action")}` : "";
  return `“${gestureTitle(dead[0].gesture)}” (${actionTitle(dead[0])})${more} cannot work.`;
}

function problemNote(problem) {
  const [href, label] = REMEDIES[partOf(problem)] ?? [];
  return note("warn", wording(problem), href && href !== location.hash && [" ", h("a", { href }, label)]);
}

/** Leaves out the parts that the view tells of in its own words. */
export const problems = (...told) =>
  follow(
    () => [state.mappings, ...state.status.problems.filter((problem) => !told.includes(partOf(problem)))],
    (_, ...found) => found.map(problemNote),
  );
