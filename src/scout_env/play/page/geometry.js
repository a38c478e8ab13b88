// A pose is three rows of four, from a camera to the task frame. Its axes are ahead, left and up.
// The level frame is the task frame, turned so that z is vertical.

export const positionOf = (pose) => pose.map((row) => row[3]);

/** The point at a depth along a pixel's ray. */
export function pointAt(state, pose, [u, v], depth) {
  const half = state.grid / 2;
  const ray = [1, (half - u) / state.focal_px, (half - v) / state.focal_px];
  return pose.map((row) => row[3] + depth * ray.reduce((sum, part, at) => sum + part * row[at], 0));
}

/** Null behind the camera. */
export function pixelOf(state, pose, point) {
  const [ahead, left, up] = [0, 1, 2].map((axis) =>
    pose.reduce((sum, row, at) => sum + row[axis] * (point[at] - row[3]), 0),
  );
  return ahead > 0.05 ? [left, up].map((side) => state.grid / 2 - (state.focal_px * side) / ahead) : null;
}

function pitched([x, y, z], degrees) {
  const [cos, sin] = [Math.cos, Math.sin].map((f) => f((degrees * Math.PI) / 180));
  return [cos * x - sin * z, y, sin * x + cos * z];
}

export const toLevel = (state, point) => pitched(point, state.start_pitch_deg);
export const toTask = (state, point) => pitched(point, -state.start_pitch_deg);

/** Yaw and pitch, in degrees. */
export function headingOf(state, pose) {
  const [x, y, z] = toLevel(state, pose.map((row) => row[0]));
  return [Math.atan2(y, x), Math.atan2(z, Math.hypot(x, y))].map((angle) => (angle * 180) / Math.PI);
}

/** An SVG element. */
export function shape(kind, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", kind);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
