// The drawn hand: a still or an animation of any gesture, as its maker would see it in a mirror.

import { get, path } from "../core/api.js";
import { h, icon, isCovered, whileShown } from "../core/dom.js";
import { named, state } from "../core/state.js";

export const PALM = [0, 1, 5, 9, 13, 17];
export const FINGERS = [1, 5, 9, 13, 17].map((root) => [root, root + 1, root + 2, root + 3]);

const [SKIN, CREASE, TRAIL] = ["#f4c7a1", "#a8683c", "#14a08c"];
const MOTION_REST_S = [0.5, 1.1]; // before the gesture, and after it
const POSE_REST_S = [0.1, 3.5];
const FADE_S = 0.2; // so that the jump back to the start is not taken for part of the gesture
const STILL_PX = 120;
const FILL = 0.7; // the share of the square that the joints may use

const calm = matchMedia("(prefers-reduced-motion: reduce)");
const cache = new Map();

const distance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));
const length = (line) => line.slice(1).reduce((sum, point, index) => sum + distance(point, line[index]), 0);

export function trace(context, points) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
}

function stroke(context, points, width, colour) {
  trace(context, points);
  Object.assign(context, { lineWidth: width, strokeStyle: colour, lineCap: "round", lineJoin: "round" });
  context.stroke();
}

function drawHand(context, joints) {
  const size = distance(joints[0], joints[9]);
  const [girth, edge] = [0.23 * size, 0.07 * size];
  const at = (indices) => indices.map((index) => joints[index]);
  const depth = (points) => points.reduce((sum, point) => sum + point[2], 0) / points.length;
  const heel = joints[0].map((value, axis) => value + 0.3 * (joints[17][axis] - joints[5][axis]));
  const palm = [...at(PALM), heel, joints[0]];
  const drawPalm = (width, colour) => {
    stroke(context, palm, width, colour);
    context.fillStyle = colour;
    context.fill();
  };
  for (const finger of FINGERS) stroke(context, at(finger), girth + edge, CREASE);
  drawPalm(1.15 * girth + edge, CREASE);
  for (const finger of FINGERS) stroke(context, at(finger), girth, SKIN);
  // Fingers are outlined again from the farthest to the nearest, each but for its root, which joins the palm.
  const layers = FINGERS.map((finger) => [
    depth(at(finger.slice(1))),
    () => {
      stroke(context, at(finger.slice(1)), girth + edge, CREASE);
      stroke(context, at(finger), girth, SKIN);
    },
  ]);
  layers.push([depth(palm) + 0.1 * size, () => drawPalm(1.15 * girth, SKIN)]);
  for (const [, draw] of layers.sort((a, b) => b[0] - a[0])) draw();
}

function drawArrow(context, way) {
  const tip = way.at(-1);
  const behind = way.findLast((point) => distance(point, tip) > 0.05);
  if (!behind) return;
  const angle = Math.atan2(behind[1] - tip[1], behind[0] - tip[0]);
  const barb = (turn) => [tip[0] + 0.11 * Math.cos(angle + turn), tip[1] + 0.11 * Math.sin(angle + turn)];
  for (const line of [way, [barb(0.6), tip, barb(-0.6)]]) stroke(context, line, 0.045, TRAIL);
}

const wayOf = (frames, joint) => frames.map((joints) => joints[joint].slice(0, 2));

/** Whether the whole hand goes somewhere, rather than only its fingers. */
const travels = (frames) => length(wayOf(frames, 9)) > 0.5;

/** For a hand that stays in place: where the wrist and the outer fingertips go furthest. */
function drawReach(context, frames) {
  for (const way of [0, 4, 8, 20].map((joint) => wayOf(frames, joint))) {
    const furthest = way.reduce((best, point) => (distance(point, way[0]) > distance(best, way[0]) ? point : best));
    if (distance(furthest, way[0]) > 0.13) drawArrow(context, [way[0], furthest]);
  }
}

function blank(canvas) {
  const context = canvas.getContext("2d");
  const side = canvas.width;
  context.resetTransform();
  context.clearRect(0, 0, side, side);
  context.setTransform(-FILL * side, 0, 0, FILL * side, (side * (1 + FILL)) / 2, (side * (1 - FILL)) / 2);
  return context;
}

function drawStill(canvas, { frames, isPose }) {
  const context = blank(canvas);
  drawHand(context, isPose ? frames.at(-1) : frames[0]);
  if (isPose) return;
  if (travels(frames)) drawArrow(context, wayOf(frames, 9));
  else drawReach(context, frames);
}

function drawMoment(canvas, { frames, fps, isPose }, seconds) {
  const [before, after] = isPose ? POSE_REST_S : MOTION_REST_S;
  const whole = before + frames.length / fps + after;
  const t = seconds % whole;
  const place = Math.min(Math.max((t - before) * fps, 0), frames.length - 1);
  canvas.style.opacity = Math.min(1, 0.15 + Math.min(t, whole - t) / FADE_S);
  if (place === canvas.place) return;
  canvas.place = place;
  const [from, to] = [frames[Math.floor(place)], frames[Math.ceil(place)]];
  const joints = from.map((point, joint) =>
    point.map((value, axis) => value + (to[joint][axis] - value) * (place % 1)),
  );
  const context = blank(canvas);
  drawHand(context, joints);
  if (!isPose && travels(frames)) drawArrow(context, wayOf([...frames.slice(0, Math.ceil(place)), joints], 9));
}

/** Gives null for a gesture that has no animation, such as a trained model's label. */
function animationOf(name) {
  const taught = state.taught.find((it) => it.name === name && !it.built_in);
  const key = JSON.stringify([name, taught?.examples[0]?.id]);
  if (!cache.has(key)) {
    const isPose = named(state.gestures, name)?.held;
    const withStill = (answer) => {
      const [animation, canvas] = [{ ...answer, isPose }, h("canvas", { width: STILL_PX, height: STILL_PX })];
      drawStill(canvas, animation);
      return { ...animation, still: canvas.toDataURL() };
    };
    const failed = (error) => (error.status !== 404 && cache.delete(key), null);
    cache.set(key, get(path`animation?gesture=${name}`).then(withStill, failed));
  }
  return cache.get(key);
}

export function still(name) {
  const frame = h("span.hand");
  const picture = (animation) => (animation ? h("img", { src: animation.still, alt: "" }) : icon("gestures"));
  animationOf(name).then((animation) => frame.append(picture(animation)));
  return frame;
}

/** Moves only while it is in view, and never for someone who has asked for reduced motion. */
export function animated(name) {
  const canvas = h("canvas", { width: 240, height: 240, ariaHidden: "true" });
  const start = async (signal) => {
    const animation = await animationOf(name);
    if (!animation) canvas.replaceWith(icon("gestures"));
    if (!animation || signal.aborted) return;
    drawStill(canvas, animation);
    let request;
    const play = (ms) => {
      if (!isCovered(canvas)) drawMoment(canvas, animation, ms / 1000);
      request = requestAnimationFrame(play);
    };
    const observer = new IntersectionObserver((entries) => {
      cancelAnimationFrame(request);
      if (entries.at(-1).isIntersecting && !calm.matches) request = requestAnimationFrame(play);
    });
    observer.observe(canvas);
    signal.addEventListener("abort", () => {
      observer.disconnect();
      cancelAnimationFrame(request);
    });
  };
  return h("span.hand.large", whileShown(start, canvas));
}
