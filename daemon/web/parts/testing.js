// The Test buttons, which really send a command.

import { path, post } from "../core/api.js";
import { button, notify } from "../core/controls.js";
import { confirmed, dialog } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { requireThere, whileThere } from "../core/gone.js";
import { awaitState, named, state } from "../core/state.js";
import { actionTitle, commandOf, resultOf } from "../core/words.js";

const ANSWER_MS = 60_000; // longer than the daemon waits for any result

export const needsConfirming = ({ device, command, confirm, confirm_with }) =>
  confirm ?? (Boolean(confirm_with) || commandOf(device, command)?.needs_confirming);

function announce({ status, detail }, title) {
  const [word, tone] = resultOf(status);
  notify(`${word}: ${title}${detail ? ` (${detail})` : ""}`, tone);
}

export async function testCommand(mapping) {
  const { device, command, value } = mapping;
  requireThere({ device });
  const title = actionTitle(mapping);
  if (needsConfirming(mapping) && !(await confirmed("Really do it now?", `This really sends: ${title}.`, "Send")))
    return;
  const result = await post(path`devices/${device}/commands`, { command, value });
  if (command === "select") return notify(`Selected ${device}, for a moment`);
  announce(result, title);
  if (result.status !== "pending") return;
  // Not awaited, so that the button is free meanwhile.
  const isOutcome = ({ command_id, status }) => command_id === result.id && status !== "pending";
  awaitState(() => state.history.find(isOutcome), ANSWER_MS).then((outcome) =>
    announce(outcome ?? { status: "no_answer" }, title),
  );
}

export function testDevice(device) {
  const keys = () =>
    named(state.devices, device)
      .commands.filter((command) => command.supported && !command.value && command.name !== "select")
      .map((command) => button(command.description, () => testCommand({ device, command: command.name })));
  const content = () => [h("p", "Each button really operates it."), h(".keys", keys())];
  return dialog(`Test ${device}`, () => whileThere({ device }, content, () => [state.devices]));
}
