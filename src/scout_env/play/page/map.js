// The player's own map from above, in metres. The way that the first frame looked is up.

import { headingOf, pointAt, positionOf, shape, toLevel } from "./geometry.js";

const map = document.getElementById("map");
const LEAST_DRAG_PX = 8;

/** `onFly` gets a level x and y, and a yaw if the pointer was dragged. */
export function listenToMap(onFly) {
  let start = null;
  map.addEventListener("pointerdown", (event) => {
    if (event.button || event.ctrlKey) return; // On a Mac, Control makes a right click.
    map.setPointerCapture(event.pointerId);
    start = event;
  });
  map.addEventListener("pointercancel", () => (start = null));
  map.addEventListener("pointerup", (event) => {
    if (!start) return;
    const at = new DOMPoint(start.x, start.y).matrixTransform(map.getScreenCTM().inverse());
    const [left, ahead] = [start.x - event.x, start.y - event.y];
    const dragged = Math.hypot(left, ahead) > LEAST_DRAG_PX;
    start = null;
    onFly(-at.y, -at.x, dragged ? (Math.atan2(left, ahead) * 180) / Math.PI : null);
  });
}

export function drawMap(state, target, point) {
  const onMap = (inTask) => toLevel(state, inTask).slice(0, 2).reverse().map((each) => -each);
  const reach = Math.max(state.radius_m + 1, ...onMap(positionOf(state.pose)).map((each) => Math.abs(each) + 0.5));
  const dot = (kind, inTask) => {
    const [cx, cy] = onMap(inTask);
    return shape("circle", { class: kind, cx, cy, r: reach / 50 });
  };
  const line = (kind, points) => shape("polyline", { class: kind, points: points.map(onMap).join(" ") });
  const wedge = (kind, pose, length) => {
    const side = (length * state.grid) / 2 / state.focal_px;
    const transform = `translate(${onMap(positionOf(pose))}) rotate(${-headingOf(state, pose)[0]})`;
    const scale = ` scale(${length / Math.hypot(length, side)})`;
    return shape("path", { class: kind, d: `M0 0L${-side} ${-length}H${side}Z`, transform: transform + scale });
  };
  const metres = Array.from({ length: Math.min(2 * Math.floor(reach) + 1, 201) }, (_, n) => n - Math.min(Math.floor(reach), 100));
  const rays = Object.entries(state.marks[target] ?? {}).map(([frame, pixel]) => {
    const pose = state.frames[frame];
    return line("ray", [positionOf(pose), pointAt(state, pose, pixel, 2 * reach)]);
  });
  map.setAttribute("viewBox", `${-reach} ${-reach} ${2 * reach} ${2 * reach}`);
  map.replaceChildren(
    shape("path", { class: "grid", d: metres.map((at) => `M${at} ${-reach}V${reach}M${-reach} ${at}H${reach}`).join("") }),
    shape("circle", { class: "radius", r: state.radius_m }),
    line("path", state.path),
    ...state.frames.map((pose) => wedge("shot", pose, reach / 18)),
    ...rays,
    ...Object.values(state.submitted).map((each) => dot("submitted", each)),
    ...(point ? [dot("point", point)] : []),
    wedge("camera", state.pose, reach / 3.5),
  );
}
