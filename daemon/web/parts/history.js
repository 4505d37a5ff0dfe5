// Recent gestures, each with what came of it or why nothing did.

import { path, post } from "../core/api.js";
import { button, notify, tag } from "../core/controls.js";
import { confirmed } from "../core/dialogs.js";
import { h, icon } from "../core/dom.js";
import { whyGone } from "../core/gone.js";
import { edit, follow, named, state } from "../core/state.js";
import { actionTitle, gestureTitle, isSteering, plain, reasonTitle, resultOf, sentence } from "../core/words.js";
import { still } from "./hand.js";
import { editMapping } from "./mapping-form.js";

const AFTER_RECOGNITION = [
  ...["not_mapped", "not_selected", "not_confirmed", "switched_off"],
  ...["condition", "limit", "no_change", "locked", "no_undo"],
];

/** Gathers the stream of events into `{first, outcomes}`, one for each thing that was seen, oldest first. */
function episodes(history) {
  const all = [];
  const commands = new Map(); // id: its episode
  const begin = (first) => all[all.push({ first, outcomes: new Map() }) - 1];
  const causeOf = (entry) => {
    const candidates = all.filter(
      ({ first }) => first.event === "gesture" && !first.practice && first.gesture === (entry.gesture ?? first.gesture),
    );
    // After a reload a slow result comes without its "pending", so it may follow later gestures.
    const waiting = entry.event === "command" && candidates.find(({ outcomes }) => !outcomes.size);
    return waiting || candidates.at(-1) || begin(entry);
  };
  for (const entry of history) {
    if (entry.event === "gesture") {
      begin(entry);
    } else if (entry.event === "command") {
      const episode = commands.get(entry.command_id) ?? (entry.gesture ? causeOf(entry) : begin(entry));
      commands.set(entry.command_id, episode);
      if (episode.outcomes.delete("question")) all.at(-1).outcomes.set("answer", { event: "confirmed" });
      episode.outcomes.set(entry.command_id, entry);
    } else if (entry.event === "passed_over") {
      (AFTER_RECOGNITION.includes(entry.reason) ? causeOf(entry) : begin(entry)).outcomes.set("question", entry);
    } else if (entry.event === "handled") {
      causeOf(entry).outcomes.set("handled", entry);
    } else if (entry.event === "confirmation") {
      causeOf(entry).outcomes.set("question", entry);
    } else if (entry.event === "selected" && entry.device && !entry.automatic) {
      causeOf(entry).outcomes.set("selection", entry);
    }
  }
  return all;
}

function whyPassedOver({ reason, gesture, detail }) {
  const uses = state.mappings.filter((mapping) => mapping.gesture === gesture);
  if (reason === "not_mapped" && !uses.length) return "This gesture has no action yet.";
  const ways = state.mappings
    .filter(({ device, command }) => command === "select" && uses.some((use) => use.device === device))
    .map((selector) => `“${gestureTitle(selector.gesture)}” for ${selector.device}`);
  return reason === "not_selected" && ways.length
    ? `First select an appliance: ${ways.slice(0, 4).join(", ")}.`
    : plain(detail);
}

/** `[tag, tone, text, why]` */
function describe(outcome) {
  switch (outcome.event) {
    case "command":
      return [...resultOf(outcome.status), actionTitle(outcome), outcome.detail && sentence(outcome.detail)];
    case "selected":
      return ["Selected", "good", outcome.device];
    case "confirmation":
      return ["Waiting", "warn", `Confirm with: ${gestureTitle(outcome.confirm_with)}`];
    case "handled":
      return outcome.detail === outcome.gesture ? ["Sent", "good", "to your automations"] : ["Unlocked", "good"];
    case "confirmed":
      return ["Confirmed", "good", "the gesture before it"];
    default:
      return [reasonTitle(outcome.reason), "warn", null, whyPassedOver(outcome)];
  }
}

/** The repeats of a held gesture share a line. */
function outcomeLines(outcomes) {
  const alike = Map.groupBy([...outcomes.values()].map(describe), String).values();
  return [...alike].map(({ 0: [word, tone, text, why], length }) =>
    h("p.outcome", tag(word, tone), " ", text, length > 1 && ` × ${length}`, why && h("small", why)),
  );
}

async function markMistake({ id, gesture }) {
  const consequence =
    `From now on handcue ignores that movement, and any very like it, instead of taking it for “${gestureTitle(gesture)}”. ` +
    "You can undo this on its tile under Gestures.";
  if (!(await confirmed("You did not mean that?", consequence, "Mark as a mistake"))) return;
  await edit(post(path`history/${id}/mistake`));
  notify("It will ignore that movement from now on");
}

function episodeRow({ first, outcomes }) {
  const title = first.gesture ? gestureTitle(first.gesture) : first.reason ? "Could not see well" : "Test button";
  const recognised = first.event === "gesture" && !first.simulated;
  const unmapped =
    outcomes.get("question")?.reason === "not_mapped" && named(state.gestures, first.gesture)?.mapped === false;
  const time = new Date(1000 * first.ts).toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
  const link = (label, act) => button(label, act, { look: "link", about: `(${title})`, key: `${label} ${first.id}` });
  return h(
    "li",
    first.gesture ? still(first.gesture) : h("span.hand", icon(first.reason ? "live" : "appliances")),
    h(
      ".grow",
      h("p.split", h("b", title), h("small", recognised && `${Math.round(100 * first.confidence)}% sure · `, time)),
      first.practice && h("p.outcome", tag("Practice"), " Nothing was sent"),
      outcomeLines(outcomes),
      h(
        "p.links",
        unmapped &&
          state.devices.length > 0 &&
          link("Choose what it does", () => editMapping({ gesture: first.gesture })),
        recognised &&
          !first.practice &&
          !isSteering(first.gesture) &&
          !whyGone({ gesture: first.gesture }) &&
          link("I did not mean that", () => markMistake(first)),
      ),
    ),
  );
}

export const recentGestures = (length) =>
  follow(
    () => [state.history, state.gestures, state.devices, state.mappings],
    (history) => {
      const rows = episodes(history).slice(-length).reverse().map(episodeRow);
      if (rows.length) return h("ol.list.history", rows);
      return h("p.empty", "Nothing yet. Each gesture appears here with what it did, or why it did nothing.");
    },
  );
