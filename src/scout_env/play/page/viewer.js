// The frame that is shown: zooming, panning, clicking, and what is drawn over it.

import { pixelOf, pointAt, shape } from "./geometry.js";

const MOST_ZOOM = 16;
const DRAG_PX = 5;
const AIM_DEPTH_M = 2.5;

const [viewer, picture, overlay] = ["viewer", "picture", "overlay"].map((id) => document.getElementById(id));

export class Viewer {
  zoom = 1;
  corner = [0, 0]; // Of what shows, as shares of the frame.

  /** `onClick` gets a place, and `onTurn` a drag, both as shares of the frame. */
  constructor({ onClick, onTurn, onZoom }) {
    this.onZoom = onZoom;
    let drag = null;
    viewer.addEventListener("pointerdown", (event) => {
      if (event.button || event.ctrlKey) return;
      viewer.setPointerCapture(event.pointerId);
      drag = { start: event, corner: this.corner, moved: false };
    });
    viewer.addEventListener("pointermove", (event) => {
      if (!drag) return;
      drag.moved ||= Math.hypot(event.x - drag.start.x, event.y - drag.start.y) > DRAG_PX;
      const by = difference(within(viewer, event), within(viewer, drag.start));
      if (drag.moved) this.place(drag.corner.map((edge, axis) => edge - by[axis] / this.zoom));
    });
    viewer.addEventListener("pointerup", (event) => {
      if (drag && !drag.moved) onClick(within(picture, event));
      else if (drag && this.zoom === 1) onTurn(difference(within(viewer, event), within(viewer, drag.start)));
      drag = null;
    });
    viewer.addEventListener("pointercancel", () => (drag = null));
    const onWheel = (event) => {
      event.preventDefault();
      this.zoomBy(2 ** (-Math.max(-100, Math.min(100, event.deltaY)) / 200), within(picture, event));
    };
    viewer.addEventListener("wheel", onWheel, { passive: false });
    this.place([0, 0]);
  }

  /** `fixed`, a place in the frame, stays where it is on the screen. */
  zoomBy(factor, fixed = this.corner.map((edge) => edge + 0.5 / this.zoom)) {
    const before = this.zoom;
    this.zoom = Math.max(1, Math.min(MOST_ZOOM, before * factor));
    this.place(this.corner.map((edge, axis) => fixed[axis] - ((fixed[axis] - edge) * before) / this.zoom));
    this.onZoom();
  }

  place(corner) {
    this.corner = corner.map((edge) => Math.max(0, Math.min(1 - 1 / this.zoom, edge)));
    const [left, top] = this.corner.map((edge) => `${-100 * edge * this.zoom}%`);
    Object.assign(picture.style, { left, top, width: `${100 * this.zoom}%`, height: `${100 * this.zoom}%` });
    viewer.classList.toggle("zoomed", this.zoom >= 2);
    document.getElementById("zoom").value = `${+this.zoom.toFixed(1)}\u00d7`;
  }

  draw(state, frame, target, point) {
    const [pose, size] = [state.frames[frame], state.grid / 55 / this.zoom];
    const shapes = [];
    const dot = (kind, pixel, r) => pixel && shapes.push(shape("circle", { class: kind, cx: pixel[0], cy: pixel[1], r }));
    if (cameraHasLeft(state, frame)) {
      const corners = [[0, 0], [1, 0], [1, 1], [0, 1]]
        .map((corner) => pointAt(state, state.pose, corner.map((side) => side * state.grid), AIM_DEPTH_M))
        .map((corner) => pixelOf(state, pose, corner));
      if (corners.every(Boolean)) shapes.push(shape("polygon", { class: "aim", points: corners.join(" ") }));
    }
    for (const each of Object.values(state.submitted)) dot("submitted", pixelOf(state, pose, each), size / 3);
    dot("mark", state.marks[target]?.[frame], size);
    const found = point && pixelOf(state, pose, point);
    if (found) {
      const d = `M${found[0] - size / 2} ${found[1]}h${size}M${found[0]} ${found[1] - size / 2}v${size}`;
      shapes.push(shape("path", { class: "point", d }));
    }
    overlay.setAttribute("viewBox", `0 0 ${state.grid} ${state.grid}`);
    overlay.replaceChildren(...shapes);
  }
}

export function cameraHasLeft(state, frame) {
  return difference(state.pose.flat(), state.frames[frame].flat()).some((each) => Math.abs(each) > 1e-3);
}

function within(element, event) {
  const box = element.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
}

function difference(a, b) {
  return a.map((each, at) => each - b[at]);
}
