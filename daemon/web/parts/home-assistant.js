// The two links to Home Assistant: its MQTT broker, and the blueprint.

import { button, checkbox, download, field, input, note, notify, row } from "../core/controls.js";
import { h } from "../core/dom.js";
import { follow, state } from "../core/state.js";
import { count, plain } from "../core/words.js";
import { watchingOffer } from "./offer.js";
import { problemWith } from "./problems.js";
import { setting, settingsForm } from "./setting-form.js";

const LOOPBACK = ["localhost", "127.0.0.1", "::1", "[::1]"];
const [PLAIN_PORT, TLS_PORT] = ["1883", "8883"];

export function brokerForm() {
  const port = input("", { type: "number", min: 1, max: 65535, required: true });
  const password = input("", { type: "password", autocomplete: "new-password", onfocus: () => password.select() });
  const followTls = ({ target }) => {
    if (port.disabled || ![PLAIN_PORT, TLS_PORT].includes(port.value)) return;
    port.value = target.checked ? TLS_PORT : PLAIN_PORT;
  };
  const standing = follow(
    () => [state.status.broker.connected, state.status.broker.problem],
    (connected, problem) => {
      if (connected) return note("good", "Connected to the broker.");
      return problem ? note("bad", plain(problem)) : note("quiet", "Connecting…");
    },
  );
  const fields = [
    h(
      ".pair",
      setting("mqtt.host", "Address", input("", { required: true, inputMode: "url" }), "Often homeassistant.local."),
      setting("mqtt.port", "Port", port),
    ),
    h(".pair", setting("mqtt.username", "User name", input("")), setting("mqtt.password", "Password", password)),
    setting("mqtt.tls", "Encrypt the connection (TLS)", checkbox(false, { onchange: followTls })),
    setting(
      "name",
      "Name of this camera",
      input("", { required: true, maxLength: 60 }),
      "How it appears in Home Assistant.",
    ),
    h("div", { role: "status" }, standing),
  ];
  return settingsForm(fields, "Save and connect");
}

/** Home Assistant would not trust the daemon's own certificate, so the blueprint is also served in plain on its port. */
function blueprintAddress() {
  const { http } = state.settings;
  const address = new URL("blueprint.yaml", location.href);
  const proxied = !address.port || http.tls === false || (LOOPBACK.includes(http.host) && !http.certificate);
  if (!proxied) address.protocol = "http:";
  return address.href;
}

export function blueprintSteps() {
  const address = input(blueprintAddress(), { readOnly: true });
  const copy = () => {
    address.select();
    // The newer clipboard API does not exist on plain HTTP, which is how most homes reach this page.
    if (document.execCommand("copy")) notify("Copied");
  };
  const local = LOOPBACK.includes(location.hostname);
  const hint =
    local &&
    "This works only if Home Assistant is on the same machine. Otherwise download the file into its blueprints/automation folder.";
  const standing = follow(
    () => [
      state.offer,
      state.status.broker.connected,
      state.status.broker.base_topic,
      state.status.broker.blueprint_outdated,
      problemWith("Home Assistant"),
    ],
    (offer, connected, topic, outdated, silence) => {
      if (!connected) return note("warn", "Connect to the broker first.");
      if (offer && silence) return note("warn", plain(silence));
      if (outdated)
        return note(
          "warn",
          "Home Assistant has an older blueprint. Import this address again and let it overwrite the old one. Your automation keeps its appliances.",
        );
      if (offer)
        return note("good", `Home Assistant has answered, and offers ${count(offer.entities.length, "appliance")}.`);
      return note("quiet", `Waiting for Home Assistant. The automation's base topic must be ${topic}.`);
    },
  );
  return [
    h(
      "ol.steps",
      h(
        "li",
        "In Home Assistant, open ",
        h("b", "Settings › Automations & scenes › Blueprints › Import blueprint"),
        ".",
      ),
      h(
        "li",
        h(
          ".stack",
          field("Paste this address", address, hint),
          row(button("Copy", copy, { look: "small" }), download("Download", "blueprint.yaml")),
        ),
      ),
      h("li", "Create an automation from the blueprint, pick the appliances that gestures may operate, and save it."),
    ),
    h("div", { role: "status" }, watchingOffer(standing)),
  ];
}
