// Drawing zones on the picture, by pointer or keyboard.

import { button, row } from "../core/controls.js";
import { dialog } from "../core/dialogs.js";
import { fill, h } from "../core/dom.js";
import { form } from "../core/forms.js";
import { state } from "../core/state.js";
import { saveSettings } from "./setting-form.js";
import { placeZone, stage } from "./stage.js";

const SMALLEST = 0.04; // of the picture's side; anything less was a tap
const KEY_STEP = 0.02;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }; // shown as a mirror
const TITLES = { ignore: "Ignore", watch: "Watch" };

const within = (value, low, high) => Math.min(Math.max(value, low), high);

function moved({ left, top, right, bottom }, dx, dy) {
  const [x, y] = [within(dx, -left, 1 - right), within(dy, -top, 1 - bottom)];
  return { left: left + x, right: right + x, top: top + y, bottom: bottom + y };
}

const resized = ({ left, top, right, bottom }, dx, dy) => ({
  left: within(left + dx, 0, right - SMALLEST),
  bottom: within(bottom + dy, top + SMALLEST, 1),
});

const spanned = ([x0, y0], [x1, y1]) => ({
  left: Math.min(x0, x1),
  right: Math.max(x0, x1),
  top: Math.min(y0, y1),
  bottom: Math.max(y0, y1),
});

const rounded = ({ kind, ...sides }) => ({
  kind,
  ...Object.fromEntries(Object.entries(sides).map(([side, share]) => [side, Number(share.toFixed(3))])),
});

function editor(close) {
  const zones = new Map(); // element: zone
  const [surface, list] = [h(".zone-editor"), h("ul.list")];
  const change = (element, sides) => placeZone(element, Object.assign(zones.get(element), sides));

  function discard(element) {
    zones.delete(element);
    element.remove();
    describe();
  }

  function describe() {
    const rows = [...zones].map(([element, zone], index) => {
      const name = `zone ${index + 1}`;
      const other = zone.kind === "ignore" ? "watch" : "ignore";
      const swap = () => {
        zone.kind = other;
        describe();
      };
      Object.assign(element, { className: `zone ${zone.kind}`, ariaLabel: `${TITLES[zone.kind]} ${name}` });
      fill(element, h("span", `${index + 1} ${TITLES[zone.kind]}`), h("i.grip"));
      return h(
        "li",
        h("span.grow", `${index + 1}. ${zone.kind === "ignore" ? "Hands here are ignored" : "Only hands here count"}`),
        button(`${TITLES[other]} instead`, swap, { look: "small", about: name, key: name }),
        button("Remove", () => discard(element), { look: "small", about: name }),
      );
    });
    fill(list, rows);
  }

  function add(zone) {
    const element = h("div", { tabIndex: 0, role: "application" });
    element.onkeydown = (event) => {
      if (event.key === "Delete") discard(element);
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      change(
        element,
        (event.shiftKey ? resized : moved)(zones.get(element), ...ARROWS[event.key].map((n) => n * KEY_STEP)),
      );
    };
    zones.set(element, { ...zone });
    surface.append(placeZone(element, zone));
    describe();
    return element;
  }

  function pointOf({ clientX, clientY }) {
    const box = surface.getBoundingClientRect();
    return [within((box.right - clientX) / box.width, 0, 1), within((clientY - box.top) / box.height, 0, 1)];
  }

  surface.onpointerdown = (down) => {
    if (down.button !== 0 || !down.isPrimary) return;
    const [from, held] = [pointOf(down), down.target.closest(".zone")];
    const element = held ?? add({ kind: "ignore", ...spanned(from, from) });
    const [before, drag] = [{ ...zones.get(element) }, down.target.matches(".grip") ? resized : moved];
    surface.setPointerCapture(down.pointerId);
    surface.onpointermove = (move) => {
      const to = pointOf(move);
      change(element, held ? drag(before, to[0] - from[0], to[1] - from[1]) : spanned(from, to));
    };
    surface.onpointerup = surface.onpointercancel = () => {
      surface.onpointermove = surface.onpointerup = surface.onpointercancel = null;
      const { left, top, right, bottom } = zones.get(element);
      if (!held && Math.min(right - left, bottom - top) < SMALLEST) discard(element);
    };
  };

  const { tracking, camera } = state.settings;
  // Zones lie on the picture as it is turned now.
  const seen = {
    "tracking.zones": tracking.zones,
    "camera.rotation": camera.rotation,
    "camera.mirrored": camera.mirrored,
  };
  const drawn = () => [...zones.values()].map(rounded);
  tracking.zones.forEach(add);
  const before = JSON.stringify(drawn());
  const addButton = (label, kind) =>
    button(label, () => add({ kind, left: 0.3, top: 0.3, right: 0.7, bottom: 0.7 }).focus(), { look: "small" });
  const save = async ({ overwrite }) => {
    await saveSettings({ "tracking.zones": drawn() }, overwrite ? {} : seen);
    close();
  };
  return form(
    [
      h("p", "Drag over anything that shows hands which are not yours, such as a TV screen or a mirror."),
      stage({ zones: surface }),
      h("small.keyboard", "Arrow keys move a zone, and with Shift they resize it."),
      list,
      row(addButton("Add a zone to ignore", "ignore"), addButton("Add a zone to watch", "watch")),
    ],
    "Save zones",
    save,
    { isUnsaved: () => JSON.stringify(drawn()) !== before },
  );
}

export const editZones = () => dialog("Zones", editor, "wide");
