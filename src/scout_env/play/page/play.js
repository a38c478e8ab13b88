// Joins the page's parts: what is chosen, what is shown, and what each key and button does.

import { headingOf, positionOf, toLevel, toTask } from "./geometry.js";
import { advice } from "./guide.js";
import { drawMap, listenToMap } from "./map.js";
import { Server } from "./server.js";
import { Viewer, cameraHasLeft } from "./viewer.js";

const STEP_M = 0.25;
const TURN_DEG = 15;
const FINE = 0.2;
const BLOCKED = "The camera stopped short, at a wall or at the limit of its height.";
const TOO_FAR = "That point is outside the dashed circle, so it was refused.";

const $ = (id) => document.getElementById(id);
const inputs = [...$("point").querySelectorAll("input")];
// What this tab has chosen. It outlasts a reload.
const chosen = JSON.parse(sessionStorage.getItem("chosen")) ?? {};
let state = null;

const server = new Server({ onState: receive, onResult: tell, onTrouble: warn });
const viewer = new Viewer({
  onClick: (place) => mark(chosen.frame, place.map((share) => +(Math.max(0, Math.min(share, 0.9999)) * state.grid).toFixed(2))),
  onTurn: (drag) => turn(...drag.map((share) => Math.round((Math.atan((share * state.grid) / state.focal_px) * 180) / Math.PI))),
  onZoom: drawPoints,
});
listenToMap(fly);

function receive(next) {
  // An id may be any text, such as "constructor".
  for (const key of ["marks", "triangulated", "submitted"]) Object.setPrototypeOf(next[key], null);
  // Another run may have been played at this port.
  const game = `${location.pathname} ${next.episode}`;
  if (chosen.game !== game) Object.assign(chosen, { game, frame: next.frames.length - 1, target: null, typed: null, undo: [] });
  if (state?.episode !== next.episode) $("strip").replaceChildren();
  else if (next.frames.length > state.frames.length) {
    chosen.frame = next.frames.length - 1;
    viewer.zoomBy(0);
  }
  state = next;
  show();
}

function tell(sent, result) {
  // Letting go of a submitted target keeps a stray click from moving its mark.
  if (result.accepted && sent.call.arguments.predictions[0].id === chosen.target) choose({ target: null, typed: null });
  const trouble = result.error || (result.blocked && BLOCKED) || (result.rejected_outside_radius?.length && TOO_FAR);
  if (!sent.keepsAlert) warn(sent.mark ? "" : trouble || "");
}

function warn(text) {
  Object.assign($("alert"), { textContent: text, hidden: !text });
}

function choose(changes) {
  Object.assign(chosen, changes);
  warn("");
  show();
}

function show() {
  sessionStorage.setItem("chosen", JSON.stringify(chosen));
  showHeader();
  showFrames();
  showTarget();
  drawPoints();
}

function showHeader() {
  const [done, total, ending] = [Object.keys(state.submitted).length, state.inventory.length, state.ending];
  $("who").textContent = `${state.player}, home ${state.episode} of ${state.episode_count}`;
  const turns = state.turns_left <= 100 ? `, ${state.turns_left} actions left` : "";
  $("budget").textContent = `${done} of ${total} located, ${state.images_left} frames left${turns}`;
  $("practice").hidden = $("free-view").hidden = !state.practice;
  document.body.classList.toggle("practice", state.practice);
  if (state.practice) $("free-view").src = `view.jpg?${state.version}`;
  Object.assign($("finish"), { textContent: "Finish", hidden: Boolean(ending) });
  Object.assign($("guide"), { textContent: advice(state, chosen, pointShown()), hidden: Boolean(ending) });
  $("capture").disabled = Boolean(ending) || !state.images_left;
  $("undo").disabled = Boolean(ending) || !chosen.undo.length;
  $("ending").hidden = !ending;
  if (!ending) return;
  $("score").textContent = `Your score: ${(100 * ending.metrics.all_mean_iou).toFixed(2)}%`;
  $("details").textContent = `mean IoU over all ${total} targets, and ${(100 * ending.metrics.submitted_mean_iou).toFixed(2)}% over those that you submitted.`;
  $("report").href = ending.report ?? "report.html";
  $("next").hidden = !ending.more;
}

function showFrames() {
  const url = (frame) => `frames/${state.episode}/${frame}.png`;
  for (let frame = $("strip").children.length; frame < state.frames.length; frame++) {
    const image = Object.assign(new Image(), { src: url(frame), alt: `Frame ${frame}` });
    $("strip").append(button(image, () => choose({ frame })));
  }
  [...$("strip").children].forEach((each, frame) => {
    each.ariaCurrent = frame === chosen.frame;
    each.classList.toggle("marked", frame in (state.marks[chosen.target] ?? {}));
  });
  if ($("frame").getAttribute("src") !== url(chosen.frame)) {
    $("frame").src = url(chosen.frame);
    $("strip").scrollLeft = $("strip").children[chosen.frame].offsetLeft - $("strip").clientWidth / 2;
  }
  $("caption").textContent = `Frame ${chosen.frame}.${cameraHasLeft(state, chosen.frame) ? " The camera has moved since." : ""}`;
  const [[yaw, pitch], height] = [headingOf(state, state.pose), toLevel(state, positionOf(state.pose))[2]];
  const signed = (value, digits, more, less) => `${Math.abs(value).toFixed(digits)}${value < -1e-3 ? less : more}`;
  $("pose").textContent = `${signed(height, 2, " m above", " m below")} the start, ${signed(yaw, 0, "\u00b0 left", "\u00b0 right")}, ${signed(pitch, 0, "\u00b0 up", "\u00b0 down")}. Squares are 1 m. All targets lie in the circle.`;
}

function showTarget() {
  const entries = state.inventory.toSorted((a, b) => a.id.localeCompare(b.id, "en", { numeric: true })).map(({ id, category }) => {
    const entry = button(id.includes(category) ? id : `${id} (${category})`, () => choose({ target: id, typed: null }));
    return Object.assign(entry, { ariaCurrent: id === chosen.target, className: id in state.submitted ? "done" : "", value: id });
  });
  $("inventory").replaceChildren(...entries);
  $("target-id").textContent = chosen.target ?? "Pick a target";
  const marks = Object.keys(state.marks[chosen.target] ?? {}).map(Number);
  const remove = (frame) => Object.assign(button(`Mark in frame ${frame} \u00d7`, () => mark(frame, null)), { title: "Remove it" });
  $("marks").replaceChildren(...marks.map(remove));
  const found = state.triangulated[chosen.target];
  $("fit").textContent = found?.xyz_m ? `Residual ${(100 * found.ray_rms_m).toFixed(1)} cm, from views ${found.max_parallax_deg.toFixed(0)}\u00b0 apart.` : "";
  $("caution").textContent = found?.error ?? found?.caution ?? "";
  $("point").hidden = !chosen.target || Boolean(state.ending);
  const values = chosen.typed ?? pointShown() ?? ["", "", ""];
  inputs.forEach((input, axis) => input === document.activeElement && chosen.typed || (input.value = values[axis]));
}

/** What was submitted stands until a mark moves. */
function pointShown({ target, typed } = chosen) {
  const numbers = typed?.map(parseFloat);
  const [found, submitted] = [state.triangulated[target]?.xyz_m, state.submitted[target]];
  if (numbers) return numbers.every(Number.isFinite) ? numbers : null;
  return state.revised.includes(target) ? found : (submitted ?? found);
}

function drawPoints() {
  if (!state?.frames[chosen.frame]) return;
  viewer.draw(state, chosen.frame, chosen.target, pointShown());
  drawMap(state, chosen.target, pointShown());
}

function button(content, onclick) {
  const made = Object.assign(document.createElement("button"), { onclick });
  made.append(content);
  return made;
}

function mark(frame, pixel) {
  const id = chosen.target;
  if (!id || state.ending) return warn(state.ending ? "" : "Pick a target from the list first.");
  choose({ typed: null });
  const submitted = String(state.submitted[id]);
  server.act(() => {
    if (String(state.submitted[id]) !== submitted) return null; // The click came just after Enter.
    chosen.undo.push({ id, frame, pixel: state.marks[id]?.[frame] ?? null });
    return { mark: { id, frame, pixel } };
  });
}

function undoMark() {
  const former = state.ending ? null : chosen.undo.pop();
  if (former) choose({ target: former.id, frame: former.frame, typed: null });
  return former && { mark: former };
}

/** It reads the point only after any earlier marks have been answered. */
function submit() {
  const { target, typed } = chosen;
  server.act(() => {
    const xyz_m = pointShown({ target, typed });
    if (!xyz_m) return warn("There is no point yet. Mark the target in two frames, or type x, y and z.");
    return { call: { name: "submit_positions", arguments: { predictions: [{ id: target, xyz_m }] } } };
  });
}

function finishOrAsk() {
  const missing = state.inventory.filter(({ id }) => !(id in state.submitted)).length;
  const changed = state.revised.filter((id) => id in state.submitted).length;
  const doubts = [missing && `${missing} not submitted`, changed && `${changed} changed since you submitted`].filter(Boolean);
  if (!doubts.length || $("finish").textContent !== "Finish") return { call: { name: "finish_mapping" } };
  $("finish").textContent = `${doubts.join(", and ")}. Finish?`;
}

/** A click handler that skips the second click of a double click. */
function once(action) {
  return (event) => event.detail > 1 || action();
}

function turn(yaw_deg, pitch_deg) {
  server.nudge("rotate_camera", { yaw_deg, pitch_deg }, 180);
}

function fly(ahead, left, yaw) {
  const [x, y, z] = toTask(state, [ahead, left, toLevel(state, positionOf(state.pose))[2]]);
  server.call("set_camera_position", { x, y, z }); // Rounded, a level jump could pass a solid camera's limit.
  if (yaw === null) return;
  const yaw_deg = Math.round(((yaw - headingOf(state, state.pose)[0] + 540) % 360) - 180);
  server.act({ call: { name: "rotate_camera", arguments: { yaw_deg, pitch_deg: 0 } }, keepsAlert: true });
}

function nextTarget(step) {
  const ids = [...$("inventory").children].map((entry) => entry.value);
  choose({ target: ids.at((ids.indexOf(chosen.target) + step) % ids.length), typed: null });
}

const move = (axis, sign) => (size) => server.nudge("move_camera", { forward: 0, right: 0, up: 0, [axis]: sign * size * STEP_M }, 1);
const browse = (step) => () => choose({ frame: Math.max(0, Math.min(state.frames.length - 1, chosen.frame + step)) });
const zoom = (factor) => () => viewer.zoomBy(factor, state.marks[chosen.target]?.[chosen.frame]?.map((each) => each / state.grid));
const keys = {
  w: move("forward", 1),
  s: move("forward", -1),
  d: move("right", 1),
  a: move("right", -1),
  e: move("up", 1),
  q: move("up", -1),
  ArrowLeft: (size) => turn(size * TURN_DEG, 0),
  ArrowRight: (size) => turn(-size * TURN_DEG, 0),
  ArrowUp: (size) => turn(0, size * TURN_DEG),
  ArrowDown: (size) => turn(0, -size * TURN_DEG),
  " ": () => server.call("capture_image"),
  Enter: () => chosen.target && !state.ending && submit(),
  z: () => server.act(undoMark),
  "[": browse(-1),
  "]": browse(1),
  n: () => nextTarget(1),
  p: () => nextTarget(-1),
  "+": zoom(2),
  "=": zoom(2),
  "-": zoom(0.5),
};

addEventListener("keydown", (event) => {
  const action = keys[event.key] ?? keys[event.key.toLowerCase()];
  const presses = [" ", "Enter"].includes(event.key);
  const isOwn = event.target.matches("input") || (presses && event.target.matches("button, a, summary"));
  const isBrowsers = event.altKey || ((event.ctrlKey || event.metaKey) && action !== keys.z);
  if (event.key === "Escape") document.activeElement.blur();
  if (!action || !state || isOwn || isBrowsers) return;
  event.preventDefault();
  if (!(presses && event.repeat)) action(event.shiftKey ? FINE : 1); // A held Space would spend every frame.
});
// After a click, Space must take a frame, and not press that button again.
addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur());
for (const each of document.querySelectorAll("[data-key]")) each.onclick = (event) => keys[each.dataset.key](event.shiftKey ? FINE : 1);
$("capture").onclick = once(keys[" "]);
$("undo").onclick = keys.z;
$("zoom-in").onclick = keys["+"];
$("zoom-out").onclick = keys["-"];
$("next").onclick = once(() => server.act({ next: true }));
$("point").oninput = () => choose({ typed: inputs.map((input) => input.value) });
$("point").onsubmit = (event) => {
  event.preventDefault();
  document.activeElement.blur(); // A field that kept the focus would take every key.
  submit();
};
$("finish").onclick = once(() => server.act(finishOrAsk));
