// What the daemon says needs attention, each with the way to put it right.

import { note } from "../core/controls.js";
import { h } from "../core/dom.js";
import { follow, state } from "../core/state.js";
import { plain, sentence } from "../core/words.js";

// A problem reads "Part: what is wrong".
const REMEDIES = {
  Camera: ["#setup/1", "Check the camera"],
  Broker: ["#setup/3", "Check the broker"],
  Name: ["#setup/3", "Rename this camera"],
  "Home Assistant": ["#setup/4", "Check the automation"],
  Mappings: ["#appliances", "Show them"],
  Blueprint: ["#setup/4", "Import the blueprint"],
};

const partOf = (problem) => problem.split(":")[0];

export const problemWith = (part) => state.status.problems.find((problem) => partOf(problem) === part);

function problemNote(problem) {
  const [href, label] = REMEDIES[partOf(problem)] ?? [];
  // The file's own keys are the right names for what is wrong in the file.
  const text = partOf(problem) === "Config" ? sentence(problem) : plain(problem);
  return note("warn", text, href && href !== location.hash && [" ", h("a", { href }, label)]);
}

/** Leaves out the parts that the view tells of in its own words. */
export const problems = (...told) =>
  follow(
    () => state.status.problems.filter((problem) => !told.includes(partOf(problem))),
    (...found) => found.map(problemNote),
  );
