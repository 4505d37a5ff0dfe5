// The camera's picture with the skeleton, shown as a mirror. The API's coordinates are unmirrored.

import { request } from "../core/api.js";
import { h, isCovered, pause, whileShown } from "../core/dom.js";
import { follow, state, watch } from "../core/state.js";
import { gestureTitle } from "../core/words.js";
import { FINGERS, PALM, trace } from "./hand.js";

const PICTURE_MS = 80; // each picture costs the daemon a decode and an encode
const NO_PICTURE_MS = 800;
const [COMMANDING, OTHER, SHADOW] = ["#4ff0c8", "#ffffff", "#0007"];

const isSeeing = () => !state.trouble && state.status.enabled && state.status.camera.state === "streaming";

function drawWakeRing(context, joints, progress) {
  const [x, y] = joints[9];
  const radius = 1.2 * Math.max(...joints.map(([px, py]) => Math.hypot(px - x, py - y)));
  for (const [share, colour] of [
    [1, "#fff4"],
    [progress, COMMANDING],
  ]) {
    context.beginPath();
    context.arc(x, y, radius, Math.PI * (1.5 - 2 * share), 1.5 * Math.PI);
    Object.assign(context, { strokeStyle: colour, lineWidth: 5 });
    context.stroke();
  }
}

export function drawSkeleton(canvas, { hands, people, awake, wake_progress }) {
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio }); // which clears it
  const context = Object.assign(canvas.getContext("2d"), { lineCap: "round", lineJoin: "round" });
  context.scale(devicePixelRatio, devicePixelRatio);
  for (const { lines, commanding } of people) {
    Object.assign(context, commanding ? { strokeStyle: COMMANDING, lineWidth: 4 } : { strokeStyle: "#fff8", lineWidth: 2 });
    for (const line of lines) {
      trace(
        context,
        line.map(([x, y]) => [x * width, y * height]),
      );
      context.stroke();
    }
  }
  for (const { points, commanding } of hands) {
    const joints = points.map(([x, y]) => [x * width, y * height]);
    const colour = commanding ? COMMANDING : OTHER;
    for (const [strokeStyle, lineWidth] of [
      [SHADOW, 4],
      [colour, 2],
    ]) {
      Object.assign(context, { strokeStyle, lineWidth, fillStyle: colour });
      for (const line of [[...PALM, 0], ...FINGERS]) {
        trace(
          context,
          line.map((index) => joints[index]),
        );
        context.stroke();
      }
    }
    for (const [x, y] of joints) {
      context.beginPath();
      context.arc(x, y, 1 + width / 300, 0, 2 * Math.PI);
      context.fill();
    }
    if (commanding && !awake && wake_progress > 0) drawWakeRing(context, joints, wake_progress);
  }
}

/** Asks for one picture at a time, and for none while nobody can see it. */
async function showPictures(signal, frame, canvas, showSkeleton) {
  let inView = false;
  const observer = new IntersectionObserver((entries) => (inView = entries.at(-1).isIntersecting));
  observer.observe(frame);
  while (!signal.aborted) {
    const turn = pause(PICTURE_MS);
    if (!isSeeing() || !state.settings.http.picture) {
      canvas.hidden = true;
    } else if (inView && !isCovered(frame) && !document.hidden) {
      try {
        const response = await request("picture", { signal });
        const picture = await createImageBitmap(await response.blob());
        Object.assign(canvas, { width: picture.width, height: picture.height, hidden: false });
        canvas.getContext("bitmaprenderer").transferFromImageBitmap(picture);
        showSkeleton(JSON.parse(response.headers.get("X-Skeleton")));
      } catch {
        canvas.hidden = true; // a recording has none, and the status tells of any fault
        await pause(NO_PICTURE_MS);
      }
    }
    await turn;
  }
  observer.disconnect();
}

export function placeZone(element, { left, top, right, bottom }) {
  element.style.inset = [top, left, 1 - bottom, 1 - right].map((share) => `${100 * share}%`).join(" ");
  return element;
}

const savedZones = () =>
  follow(
    () => [state.settings],
    ({ tracking }) => tracking.zones.map((zone) => placeZone(h(`.zone.${zone.kind}`), zone)),
  );

/** Where a drag stands: the levels that it moves or, in practice, how far the hand has gone. */
const dragReadout = () =>
  follow(
    () => [state.skeleton.drag],
    (drag) =>
      drag &&
      h(
        "p.corner.drag",
        drag.levels.map(({ device, text }) => `${device} · ${text}`).join(", ") ||
          `${gestureTitle(drag.gesture)}: ${drag.distance > 0 ? "+" : ""}${drag.distance.toFixed(1)} palms`,
      ),
  );

function whyBlank() {
  if (state.trouble) return "No connection";
  if (!state.status.enabled) return "The camera is off";
  if (state.status.camera.state === "opening") return "Starting the camera…";
  return isSeeing() ? null : "No picture from the camera";
}

/** `zones` replaces the display of the saved zones. */
export function stage({ zones = savedZones(), overlay } = {}) {
  const [picture, skeleton] = [h("canvas.picture", { hidden: true }), h("canvas.skeleton")];
  const frame = h(
    ".stage",
    { role: "group", ariaLabel: "What the camera sees, as in a mirror" },
    picture,
    skeleton,
    follow(
      () => [whyBlank(), state.settings.http.picture],
      (why, shown) => (why ? h("p.blank", why) : !shown && h("p.corner", "Picture turned off")),
    ),
    dragReadout(),
    zones,
    overlay,
  );
  const showSkeleton = (seen) => {
    skeleton.hidden = !(isSeeing() && (seen.hands.length || seen.people?.length));
    if (seen.width) frame.style.setProperty("--shape", seen.width / seen.height);
    if (!skeleton.hidden) drawSkeleton(skeleton, seen);
  };
  const start = (signal) => {
    showPictures(signal, frame, picture, showSkeleton);
    // A picture brings its own skeleton. The stream's is newer, and would run ahead of a moving hand.
    watch(
      signal,
      () => [state.skeleton, isSeeing(), picture.hidden],
      (seen, seeing, alone) => (alone || !seeing) && showSkeleton(seen),
    );
  };
  return h(".stage-box", whileShown(start, frame));
}
