// The part of a mapping's form that says when it applies.

import { field, input, select } from "../core/controls.js";
import { h } from "../core/dom.js";
import { state } from "../core/state.js";

/** Gives the fields, and `read()`, which gives the mapping's `when` as edited. */
export function conditionFields(saved) {
  const known = [
    ...state.devices.map(({ settings }) => settings.entity_id),
    ...(state.offer?.entities ?? []).map(({ entity_id }) => entity_id),
    ...(state.offer?.watched ?? []),
    saved?.entity_id,
  ];
  const choices = [...new Set(known.filter(Boolean))].map((id) => [id, id]);
  const entity = select([["", "Nothing"], ...choices], saved?.entity_id ?? "", { name: "when.entity_id" });
  const states = input(saved?.state?.join(", ") ?? "on", { name: "when.state" });
  const [after, before] = ["after", "before"].map((key) => input(saved?.[key], { type: "time", name: `when.${key}` }));
  const statesField = field("While that is", states, "Such as on, off or playing. Put commas between several.");
  const showStates = () => (statesField.hidden = !(states.required = Boolean(entity.value)));
  entity.onchange = showStates;
  showStates();

  function read() {
    if (!(entity.value || after.value || before.value)) return null;
    const listed = states.value.split(",").map((word) => word.trim());
    return {
      entity_id: entity.value || null,
      state: entity.value ? listed.filter(Boolean) : null,
      after: after.value || null,
      before: before.value || null,
    };
  }

  const element = h(
    "details",
    { open: Boolean(saved) },
    h("summary", "Only at some times"),
    h(
      ".stack",
      field("Depends on", entity, "For more, pick other entities in Home Assistant's handcue automation."),
      statesField,
      h(".pair", field("From", after), field("Until", before)),
    ),
  );
  return { element, read };
}
