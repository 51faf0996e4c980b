/** The shapes of a timeline. Positions run from 0 to 1 and are drawn as percentages, to fit any width. */

import { percent, svg } from "./dom.js";

const TAIL = 0.07;

function line(kind, from, to) {
  return svg("line", { class: kind, x1: percent(from), x2: percent(to), y1: "50%", y2: "50%" });
}

function pinned(at, shape) {
  return svg("svg", { x: percent(at), y: "50%" }, shape);
}

/** The pin keeps the briefest of bars in sight. */
function bar(from, to) {
  return [line("bar", from, to), pinned(from, svg("path", { d: "M-1 -5h3v10h-3z" }))];
}

function unknown(from, to, side) {
  const text = svg("text", { dx: 6 * side, dy: 4, "text-anchor": "middle" }, "?");
  return [line("unknown", from, to), pinned(to, text)];
}

const SHAPES = {
  event: ({ lo, hi }) => [
    line("extent", lo, hi),
    pinned((lo + hi) / 2, svg("path", { d: "M0 -7 7 0 0 7 -7 0z" })),
  ],
  interval: (start, end) => bar(start.lo, end.hi),
  ongoing: (start) => [
    ...(start ? bar(start.lo, 0.97) : unknown(0.97, 0.03, -1)),
    pinned(0.97, svg("path", { d: "M-1 -9 9 0 -1 9z" })),
  ],
  "unknown-end": (start, _, tail) => [...bar(start.lo, start.hi), ...unknown(start.hi, start.hi + tail, 1)],
  "unknown-start": (_, end, tail) => [...bar(end.lo, end.hi), ...unknown(end.lo, end.lo - tail, -1)],
};

const SAMPLES = {
  event: ["Event", { lo: 0.5, hi: 0.5 }],
  interval: ["Interval", { lo: 0 }, { hi: 1 }],
  ongoing: ["Ongoing", { lo: 0 }],
  "unknown-end": ["End unknown", { lo: 0, hi: 0.2 }],
  "unknown-start": ["Start unknown", null, { lo: 0.8, hi: 1 }],
};

/** `start` and `end` are periods as positions, or null. */
export function mark(timing, start, end, tail = TAIL) {
  return svg("svg", { class: `mark ${timing}`, "aria-hidden": "true" }, SHAPES[timing](start, end, tail));
}

/** A small mark and its meaning, for the legend. */
export function sample(timing) {
  const [title, start, end] = SAMPLES[timing];
  return [mark(timing, start, end, 0.7), title];
}

export function band(from, to) {
  const edge = (at) => svg("line", { x1: percent(at), x2: percent(at), y1: 0, y2: "100%" });
  return svg(
    "g",
    { class: "window" },
    svg("rect", { x: percent(from), width: percent(Math.max(0, to - from)), height: "100%" }),
    [from, to].filter((at) => at > 0 && at < 1).map(edge),
  );
}
