// Joins the page's parts: what is chosen, what is shown, and what each key and button does.

import { headingOf, positionOf, toLevel, toTask } from "./geometry.js";
import { drawMap, listenToMap } from "./map.js";
import { Server } from "./server.js";
import { Viewer, cameraHasLeft } from "./viewer.js";

const STEP_M = 0.25;
const TURN_DEG = 15;
const FINE = 0.2;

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
  if (chosen.game !== game) Object.assign(chosen, { game, frame: next.frames.length - 1, target: null, typed: null });
  if (state?.episode !== next.episode) $("strip").replaceChildren();
  else if (next.frames.length > state.frames.length) {
    chosen.frame = next.frames.length - 1;
    viewer.zoomBy(0);
  }
  state = next;
  show();
}

function tell(sent, result) {
  const tooFar = result.rejected_outside_radius?.length && "That point is outside the dashed circle, so it was refused.";
  warn(sent.mark ? "" : result.error || result.caution || tooFar || "");
  if (sent.mark || result.accepted) choose({ typed: null });
}

function warn(text) {
  Object.assign($("alert"), { textContent: text, hidden: !text });
}

function choose(changes) {
  Object.assign(chosen, changes);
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
  Object.assign($("guide"), { textContent: advice(done, total), hidden: Boolean(ending) });
  $("capture").disabled = Boolean(ending) || !state.images_left;
  $("ending").hidden = !ending;
  if (!ending) return;
  $("score").textContent = `Your score: ${(100 * ending.metrics.all_mean_iou).toFixed(2)}%`;
  $("details").textContent = `mean IoU over all ${total} targets, and ${(100 * ending.metrics.submitted_mean_iou).toFixed(2)}% over those that you submitted.`;
  $("report").href = ending.report ?? "report.html";
  $("next").hidden = !ending.more;
}

function advice(done, total) {
  const [marked, found] = [Object.keys(state.marks[chosen.target] ?? {}), state.triangulated[chosen.target]];
  if (done === total) return "All are located. Improve any that you doubt, and then press Finish.";
  if (!chosen.target || (chosen.target in state.submitted && String(pointShown()) === String(state.submitted[chosen.target]))) {
    return `${done ? "Located." : "1."} Pick a target that you can see, from the list. If you see none, turn with \u2190 \u2192 and take a frame.`;
  }
  if (!marked.length) return "2. Click its centre in the picture. Zoom in for a small one.";
  if (found?.xyz_m) return "5. Submit the point. If the residual is over a few centimetres, first move a mark.";
  const apart = Math.hypot(...positionOf(state.frames[chosen.frame]).map((x, axis) => x - state.frames[marked[0]][axis][3]));
  if (apart > 0.05 && !marked.includes(String(chosen.frame))) return "4. Click the same spot in this frame.";
  const other = state.frames.length > 1 ? "Choose another frame that shows it from elsewhere. Or: " : "";
  return `3. ${other}Press Left (A) or Right (D) three times, turn back towards the target, and take a frame.`;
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
function pointShown() {
  const typed = chosen.typed?.map(parseFloat);
  const [found, submitted] = [state.triangulated[chosen.target]?.xyz_m, state.submitted[chosen.target]];
  if (typed?.every(Number.isFinite)) return typed;
  return state.revised.includes(chosen.target) ? (found ?? submitted) : (submitted ?? found);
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
  if (chosen.target) server.act({ mark: { id: chosen.target, frame, pixel } });
  else warn("Pick a target from the list first.");
}

function turn(yaw_deg, pitch_deg) {
  server.nudge("rotate_camera", { yaw_deg, pitch_deg }, 180);
}

function fly(ahead, left, yaw) {
  const [x, y, z] = toTask(state, [ahead, left, toLevel(state, positionOf(state.pose))[2]]).map((each) => +each.toFixed(3));
  server.call("set_camera_position", { x, y, z });
  if (yaw !== null) turn(Math.round(((yaw - headingOf(state, state.pose)[0] + 540) % 360) - 180), 0);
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
  Enter: () => chosen.target && $("point").requestSubmit(),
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
  if (!action || !state || isOwn || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (!(presses && event.repeat)) action(event.shiftKey ? FINE : 1); // A held Space would spend every frame.
});
// After a click, Space must take a frame, and not press that button again.
addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur());
for (const each of document.querySelectorAll("[data-key]")) each.onclick = (event) => keys[each.dataset.key](event.shiftKey ? FINE : 1);
$("capture").onclick = keys[" "];
$("zoom-in").onclick = keys["+"];
$("zoom-out").onclick = keys["-"];
$("next").onclick = () => server.act({ next: true });
$("point").oninput = () => choose({ typed: inputs.map((input) => input.value) });
$("point").onsubmit = (event) => {
  event.preventDefault();
  document.activeElement.blur();
  server.call("submit_positions", { predictions: [{ id: chosen.target, xyz_m: inputs.map((input) => input.valueAsNumber) }] });
};
$("finish").onclick = (event) => {
  if (event.detail > 1) return; // A double click must not answer its own question.
  const left = state.inventory.filter(({ id }) => !(id in state.submitted) || state.revised.includes(id)).length;
  if (left && $("finish").textContent === "Finish") $("finish").textContent = `${left} not submitted. Finish?`;
  else server.call("finish_mapping");
};
