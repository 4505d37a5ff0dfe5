// Edits that are not saved yet. Every way out of a form asks here first, so that none is dropped in silence.

const forms = new WeakMap(); // element: {isUnsaved, save, label}

/** `save()` gives whether it worked. `label` is that of the form's own button. */
export const trackEdits = (element, { isUnsaved, save, label }) => forms.set(element, { isUnsaved, save, label });

/** The topmost comes first. */
export const unsavedIn = (place) =>
  [...place.querySelectorAll("form")]
    .map((element) => forms.get(element))
    .filter((form) => form.isUnsaved())
    .reverse();

/** Gives whether all were saved. The first that is refused shows why, and the rest stay as they are. */
export async function saveAll(unsaved) {
  for (const { save } of unsaved) if (!(await save())) return false;
  return true;
}

addEventListener("beforeunload", (event) => unsavedIn(document).length > 0 && event.preventDefault());
