// The frame round every view: navigation, the on/off switch and the login.

import { put } from "./core/api.js";
import { stayConnected } from "./core/connection.js";
import { attempt, checkbox, note, notices } from "./core/controls.js";
import { closeDialogs, mayLeave } from "./core/dialogs.js";
import { fill, h, icon, whileShown } from "./core/dom.js";
import { edit, follow, state, watch } from "./core/state.js";
import { capital, sentence } from "./core/words.js";
import { appliancesView } from "./views/appliances.js";
import { gesturesView } from "./views/gestures.js";
import { householdView } from "./views/household.js";
import { liveView } from "./views/live.js";
import { loginView } from "./views/login.js";
import { screenView } from "./views/screen.js";
import { settingsView } from "./views/settings.js";
import { setupView } from "./views/setup.js";

const TABS = {
  live: liveView,
  appliances: appliancesView,
  gestures: gesturesView,
  household: householdView,
  settings: settingsView,
};
const VIEWS = new Map([...Object.entries(TABS), ["setup", setupView], ["screen", screenView]]);
const brand = h("a.brand", { href: "#live" }, h("img", { src: "static/icon.svg", alt: "" }), "handcue");
const [header, main, pageNotices] = [h("header.top", brand), h("main", { tabIndex: -1 }), notices()];
const trouble = follow(
  () => [state.trouble],
  (text) => text && note("bad", sentence(text), " Trying again…"),
);
const tabs = Object.keys(TABS).map((name) => h("a", { href: `#${name}` }, icon(name), capital(name)));

function powerSwitch() {
  const [control, word] = [
    checkbox(false, { role: "switch", ariaLabel: "Gesture control" }),
    h("span", { ariaHidden: "true" }),
  ];
  const show = () => {
    control.checked = state.status.enabled;
    word.textContent = control.checked ? "On" : "Off";
  };
  control.onchange = () => attempt(control, () => edit(put("enabled", { enabled: control.checked }))).then(show);
  return whileShown((signal) => watch(signal, () => [state.status.enabled], show), h("label.power", word, control));
}

function clearScreen() {
  closeDialogs();
  fill(pageNotices);
}

let shownAt; // the address of the view that is shown

function showView() {
  const [wanted, argument] = location.hash.slice(1).split("/");
  const name = VIEWS.has(wanted) ? wanted : state.devices.length ? "live" : "setup";
  for (const tab of tabs) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  document.title = `${capital(name)} · ${state.status.name} · handcue`;
  clearScreen();
  fill(main, VIEWS.get(name)(argument));
  scrollTo(0, 0);
  shownAt = location.href;
}

/** Links, the browser's Back and a typed address all come here. */
async function navigate() {
  if (await mayLeave(document)) {
    showView();
    main.focus({ preventScroll: true });
  } else if (location.href !== shownAt) {
    history.pushState(null, "", shownAt);
  }
}

function begin() {
  if (header.querySelector("nav")) return;
  const name = follow(
    () => [state.status.name],
    (text) => h("span.name", text),
  );
  header.append(name, h("nav", { ariaLabel: "Main" }, tabs), powerSwitch());
  addEventListener("hashchange", navigate);
  showView();
}

document.body.append(header, h(".trouble", { role: "alert" }, trouble), main, pageNotices);
await stayConnected(begin);
removeEventListener("hashchange", navigate);
clearScreen();
trouble.remove();
fill(header, brand);
fill(main, loginView());
