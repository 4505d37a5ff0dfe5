// The week's hits and misses: a plot, the reasons, and replays of near misses.

import { get, path, post, remove, request } from "../core/api.js";
import { button, checkbox, field, notify, row, select, tag } from "../core/controls.js";
import { confirmed, dialog } from "../core/dialogs.js";
import { fill, h, whileShown } from "../core/dom.js";
import { form } from "../core/forms.js";
import { edit, named, state, watch } from "../core/state.js";
import { gestureTitle, isSteering, plain, reasonTitle } from "../core/words.js";
import { instantSetting } from "./setting-form.js";
import { drawSkeleton } from "./stage.js";

const PAGE = 20; // failures listed at first, and added by each "Show older"
const MARGIN = 1.3; // the side of the replay, over that of the hand's whole path
const SETTLE_MS = 600; // the daemon takes an event into the week a moment after telling of it

function plot(scores) {
  const most = Math.max(...scores.map(({ hits, misses }) => hits + misses));
  const bar = (look, number) => {
    const element = h(`span.${look}`);
    element.style.width = `${(100 * number) / most}%`;
    return element;
  };
  const line = ({ gesture, hits, misses }) =>
    h(
      "li",
      h("p.split", h("b", gestureTitle(gesture)), h("small", `${hits} recognised, ${misses} missed`)),
      h(".bars", { ariaHidden: "true" }, bar("hits", hits), bar("misses", misses)),
    );
  return h("ul.plot", { ariaLabel: "Hits and misses" }, scores.map(line));
}

/** A recording's frames, with the hands fitted into a square. */
function framesOf(text) {
  const [{ width, height }, ...frames] = text.trim().split("\n").map(JSON.parse);
  const pixels = ({ landmarks }) => landmarks.map(([x, y]) => [x * width, y * height]);
  const all = frames.flatMap(({ hands }) => hands.flatMap(pixels));
  const [low, high] = [Math.min, Math.max].map((end) => [0, 1].map((axis) => end(...all.map((it) => it[axis]))));
  const side = MARGIN * Math.max(high[0] - low[0], high[1] - low[1], 1);
  const fitted = (point) => point.map((value, axis) => 0.5 + (value - (low[axis] + high[axis]) / 2) / side);
  return frames.map(({ t, hands }) => ({
    t: t - frames[0].t,
    hands: hands.map((hand) => ({ points: pixels(hand).map(fitted), commanding: true })),
  }));
}

function player(frames) {
  const canvas = h("canvas.skeleton");
  const moment = h("input", { type: "range", min: 0, max: frames.length - 1, value: 0 });
  const show = () => drawSkeleton(canvas, { hands: frames[moment.value].hands, people: [], awake: true });
  let began;
  function step() {
    if (!began || !canvas.isConnected) return;
    const next = frames.findIndex(({ t }) => 1000 * t > performance.now() - began);
    moment.value = next < 0 ? frames.length - 1 : next - 1;
    show();
    if (next >= 0) requestAnimationFrame(step);
  }
  const play = () => {
    began = performance.now();
    step();
  };
  moment.oninput = () => {
    began = null;
    show();
  };
  const start = () => requestAnimationFrame(matchMedia("(prefers-reduced-motion: reduce)").matches ? show : play);
  return whileShown(
    start,
    h(".stage.replay", { role: "img", ariaLabel: "The hand's skeleton, as in a mirror" }, canvas),
    h(".line", h(".grow", field("Moment", moment)), button("Play", play)),
  );
}

async function replay({ id, gesture }) {
  const frames = framesOf(await (await request(path`week/${id}/skeleton`)).text());
  const teachable = state.gestures.filter(({ name, kind }) => !isSteering(name) && kind !== "trained");
  const choices = teachable.map(({ name }) => [name, gestureTitle(name)]);
  const meant = select(choices, (named(teachable, gesture) ?? teachable[0]).name, { name: "gesture" });
  const hint = "It becomes an example of that gesture. You can delete it on the gesture's tile.";
  const teach = async (close) => close(await edit(post(path`week/${id}/example`, { gesture: meant.value })));
  const answer = await dialog("What it saw", (close) => [
    player(frames),
    form(field("The gesture that you meant", meant, hint), "I meant this", () => teach(close), { isUnsaved: () => false }),
  ]);
  if (answer !== undefined) notify(`Added as an example of “${gestureTitle(meant.value)}”`);
}

function failure(attempt) {
  const { id, ts, gesture, reason, detail, brightness, has_skeleton } = attempt;
  const title = gesture ? gestureTitle(gesture) : "Could not see well";
  const time = new Date(1000 * ts).toLocaleString([], { weekday: "short", hour: "numeric", minute: "2-digit" });
  return h(
    "li",
    h(
      ".grow",
      h("p.split", h("b", title), h("small", brightness != null && `Light ${Math.round(100 * brightness)}% · `, time)),
      h("p.outcome", tag(reasonTitle(reason), "warn"), h("small", plain(detail))),
    ),
    has_skeleton && button("Replay", () => replay(attempt), { look: "small", about: title, key: id }),
  );
}

export function weekHistory() {
  const place = h(".stack");
  let [limit, timer] = [PAGE, null];
  async function clear() {
    if (!(await confirmed("Delete the history?", "Examples that you made from it stay.", "Delete"))) return;
    await remove("week");
    await show();
  }
  async function show() {
    const { scores, failures, more } = await get(`week?limit=${limit}`);
    if (!scores.length && !failures.length) return fill(place, h("p.empty", "Nothing is kept."));
    const older = more && button("Show older", () => ((limit += PAGE), show()));
    fill(place, plot(scores), h("ol.list", failures.map(failure)), row(older, button("Delete the history", clear)));
  }
  const refresh = () => show().catch(() => {}); // the connection reports an outage
  function start(signal) {
    refresh();
    const later = () => (timer ??= setTimeout(() => ((timer = null), signal.aborted || refresh()), SETTLE_MS));
    watch(signal, () => [state.settings.history.enabled && state.history], later);
  }
  return [
    instantSetting(
      "history.enabled",
      "Keep a week of history",
      checkbox(false),
      "Times, reasons, the light and the skeleton of each near miss, on this machine. Never a picture.",
    ),
    whileShown(start, place),
  ];
}
