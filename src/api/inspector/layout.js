// Places the nodes of a graph: all push each other away, edges pull, and so does the centre.
// Nothing is random, so the same graph always looks the same.

const ROUNDS = 400;
const GRAVITY = { x: 0.35, y: 1.1 };
/** Beyond this many edge lengths nodes ignore each other, or loose ones would fly off and squeeze the rest. */
const REACH = 2.5;
const LONGEST_EDGE = 170;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** A map from each name to its `{ x, y }` within the frame. */
export function layOut(names, edges, frame) {
  const spiral = (at) => ({
    x: Math.sqrt(at) * Math.cos(at * GOLDEN_ANGLE),
    y: Math.sqrt(at) * Math.sin(at * GOLDEN_ANGLE),
  });
  // Hubs start in the middle, which leaves fewer edges crossed.
  const degree = (name) => edges.filter(({ from, to }) => from === name || to === name).length;
  const spots = new Map(names.toSorted((a, b) => degree(b) - degree(a)).map((name, at) => [name, spiral(at)]));
  const all = [...spots.values()];
  const pairs = edges.map(({ from, to }) => [spots.get(from), spots.get(to)]);
  for (let round = 0; round < ROUNDS; round++) {
    for (const spot of all) move(spot, all, pairs, 0.5 * (1 - round / ROUNDS));
  }
  fit(all, "x", frame.width, frame.marginX);
  fit(all, "y", frame.height, frame.marginY);
  return spots;
}

function move(spot, all, pairs, longestStep) {
  const neighbours = new Set(pairs.filter((pair) => pair.includes(spot)).flat());
  const force = { x: -GRAVITY.x * spot.x, y: -GRAVITY.y * spot.y };
  for (const other of all) {
    const [x, y] = [spot.x - other.x, spot.y - other.y];
    const distance = Math.hypot(x, y);
    if (distance === 0) continue;
    const push = (distance < REACH ? 1 / distance ** 2 : 0) - (neighbours.has(other) ? distance / 2 : 0);
    force.x += x * push;
    force.y += y * push;
  }
  const scale = Math.min(0.2, longestStep / Math.hypot(force.x, force.y));
  spot.x += force.x * scale;
  spot.y += force.y * scale;
}

function fit(spots, axis, size, margin) {
  const values = spots.map((spot) => spot[axis]);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const scale = Math.min(LONGEST_EDGE, (size - 2 * margin) / (most - least));
  for (const spot of spots) spot[axis] = size / 2 + (spot[axis] - (least + most) / 2) * scale;
}
