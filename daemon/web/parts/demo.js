// Only in the demo: the simulated appliances, and asking the drawn hand for a gesture.

import { path, post, put, remove } from "../core/api.js";
import { attempt, button, checkbox, field } from "../core/controls.js";
import { h, whileShown } from "../core/dom.js";
import { follow, load, named, state, watch } from "../core/state.js";
import { actionTitle, capital, gestureTitle, isBuiltIn } from "../core/words.js";
import { still } from "./hand.js";

const FLASH = [{ boxShadow: "0 0 0 3px var(--accent)" }, { boxShadow: "0 0 0 3px transparent" }];
const FLASH_MS = 1400;

const clock = (seconds) => (seconds ? `, at ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}` : "");

// `show` gives the text on the appliance, and the style sheet draws the rest from its data attributes and --level.
const FIGURES = {
  tv: {
    parts: () => [h(".screen", h(".scene"), h("span.readout"), h(".films"), h(".volume")), h(".foot")],
    show: (tv) => ({
      text: tv.on ? `${tv.playing ? "" : "❚❚ "}${tv.source === "Aerial" ? `Ch ${tv.channel}` : tv.source}` : "",
      films: tv.on && tv.menu ? tv.films.map((film, at) => h(at === tv.cursor ? "i.chosen" : "i", film)) : [],
      level: tv.muted ? 0 : tv.volume / 100,
      hue: 40 * tv.channel,
      caption: tv.on ? (tv.muted ? "Muted" : `Volume ${tv.volume}`) + clock(tv.position) : "Off",
    }),
  },
  air_conditioner: {
    parts: () => [h(".unit", h("span.readout")), h(".air", h("i"), h("i"), h("i"), h("i"))],
    show: (ac) => ({
      text: ac.on ? `${ac.temperature}°` : "",
      caption: ac.on ? `${capital(ac.mode.replace("_", " "))}, fan ${ac.fan_speed}` : "Off",
    }),
  },
  vacuum: { parts: () => [h(".dock"), h(".robot")], show: (vacuum) => ({ caption: capital(vacuum.activity) }) },
};

function appliance({ name, type }) {
  const [figure, caption] = [h(`.figure.${type}`, { ariaHidden: "true" }, FIGURES[type].parts()), h("span")];
  const element = h(".appliance", { role: "group", ariaLabel: `Simulated ${name}` }, figure, h("b", name), caption);
  let obeyed;
  const update = (now, selected) => {
    const { text = "", level = 0, hue = 0, films = [], ...words } = FIGURES[type].show(now.state);
    Object.assign(figure.dataset, now.state);
    figure.style.setProperty("--level", level);
    figure.style.setProperty("--hue", `${hue}deg`);
    figure.querySelector(".readout")?.replaceChildren(text);
    figure.querySelector(".films")?.replaceChildren(...films);
    caption.textContent = words.caption;
    element.classList.toggle("selected", selected === name);
    if (now.changes > (obeyed ?? now.changes)) element.animate(FLASH, FLASH_MS);
    obeyed = now.changes;
  };
  return whileShown(
    (signal) => watch(signal, () => [named(state.demo.appliances, name), state.status.selected], update),
    element,
  );
}

export const simulatedAppliances = () => h(".appliances", state.demo.appliances.map(appliance));

async function perform(gesture) {
  await post(path`demo/perform/${gesture}`);
  await load("demo");
}

export const performButton = (gesture) =>
  state.demo?.drawn && isBuiltIn(gesture) && button("Let the drawn hand try", () => perform(gesture.name));

function chip({ name }) {
  const uses = state.mappings.filter(({ gesture }) => gesture === name);
  const use = uses.find(({ when_selected }) => !when_selected) ?? uses[0];
  const selector =
    use?.when_selected && state.mappings.find(({ device, command }) => device === use.device && command === "select");
  const act = () => {
    document.querySelector(".stage").scrollIntoView({ block: "nearest", behavior: "smooth" });
    return perform(name);
  };
  const after = selector && !selector.at_wake && `, after “${gestureTitle(selector.gesture)}”`;
  const does = use && h("small", " ", actionTitle(use), after);
  const label = [still(name), h("span", h("b", gestureTitle(name)), does)];
  return button(label, act, { look: "chip", key: `perform ${name}` });
}

export function drawnHandControls() {
  const autoplay = checkbox(false);
  autoplay.onchange = () =>
    attempt(autoplay, () => (autoplay.checked ? put : remove)("demo/autoplay").then(() => load("demo")));
  const followAutoplay = (signal) =>
    watch(
      signal,
      () => [state.demo.autoplay],
      (on) => (autoplay.checked = on),
    );
  const chips = (gestures, mappings) => {
    const rank = ({ name }) =>
      Math.min(...mappings.map((use, index) => (use.gesture === name ? index : 1e6)));
    const builtIn = gestures.filter(isBuiltIn);
    const mapped = builtIn.filter((gesture) => gesture.mapped).sort((a, b) => rank(a) - rank(b));
    return [
      h(".chips", mapped.map(chip)),
      h(
        "details",
        h("summary", "Gestures that do nothing yet"),
        h(".chips", builtIn.filter((gesture) => !gesture.mapped).map(chip)),
      ),
    ];
  };
  return h(
    "section.card.asking",
    h(
      ".split",
      h("h2", "Pick a gesture for the drawn hand"),
      whileShown(followAutoplay, field("Play by itself", autoplay)),
    ),
    follow(() => [state.gestures, state.mappings], chips),
  );
}
