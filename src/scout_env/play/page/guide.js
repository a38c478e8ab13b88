// The line that tells the player what to do next.

import { positionOf } from "./geometry.js";

// As in task/rules.py.
const LEAST_BASELINE_M = 0.05;
const RADIUS_MARGIN_M = 0.5;

/** `point` is what Submit would send for the chosen target. */
export function advice(state, { target, frame, typed }, point) {
  if (point && String(point) !== String(state.submitted[target])) return adviceOnPoint(state, point);
  if (typed?.some(Boolean) && !point) return "Type all of x, y and z, or mark the target.";
  if (target && state.triangulated[target]?.error) return "These marks give no point. Move one, or remove it.";
  if (target in state.submitted) return "This one is located. Move a mark to improve it, or pick another target.";
  if (target) return adviceOnMarks(state, Object.keys(state.marks[target] ?? {}).map(Number), frame);
  if (state.revised.length) return `${state.revised[0]} has a point that is not submitted. Pick it from the list.`;
  if (state.inventory.every(({ id }) => id in state.submitted)) return "All are located. Improve any that you doubt, and then press Finish.";
  const search = state.images_left ? " If you see none, turn with \u2190 \u2192 and take a frame." : "";
  return `1. Pick a target that you can see, from the list.${search}`;
}

function adviceOnPoint(state, point) {
  if (Math.hypot(...point) > state.radius_m + RADIUS_MARGIN_M) return "This point is outside the dashed circle. Move a mark, or type another.";
  return "5. Submit the point. If the residual is over a few centimetres, first move a mark.";
}

function adviceOnMarks(state, marked, frame) {
  if (!marked.length) return "2. Click its centre in the picture. Zoom in for a small one.";
  const from = positionOf(state.frames[marked[0]]);
  const isElsewhere = (pose) => Math.hypot(...positionOf(pose).map((x, axis) => x - from[axis])) > LEAST_BASELINE_M;
  if (isElsewhere(state.frames[frame])) return "4. Click the same spot in this frame.";
  const other = state.frames.some(isElsewhere) ? "Choose another frame that shows it from elsewhere." : "";
  if (!state.images_left) return other ? `3. ${other}` : "No frames are left, and one place gives no depth. Type a guess, or press Finish.";
  const move = isElsewhere(state.pose) ? "Turn" : "Press Left (A) or Right (D) three times, turn back";
  return `3. ${other && `${other} Or: `}${move} towards the target, and take a frame.`;
}
