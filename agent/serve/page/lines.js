/** Series as lines over a time axis. A period with no value breaks its line. */

import { axis } from "./axis.js";
import { html, isolated, percent, svg } from "./dom.js";
import { labels } from "./timeline.js";
import { counted, number } from "./words.js";

const SIDE = 1000;
const TICKS = 5;
const MOST_DOTS = 60;
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 6 });

/** @param {{name: string, points: {time: string, lo: number, hi: number, value: number | null}[]}[]} series */
export function lines(series) {
  const all = series.flatMap(({ points }) => points).filter(({ value }) => value !== null);
  const time = axis(all, 0.03);
  const { ticks, at } = valueScale(all.map(({ value }) => value));
  const place = ({ lo, value }) => `${(SIDE * time.at(lo)).toFixed(1)} ${(SIDE * at(value)).toFixed(1)}`;

  const line = ({ points }, index) => {
    const isValue = (own) => (points[own]?.value ?? null) !== null;
    const steps = points.map((point, own) => (isValue(own) ? `${isValue(own - 1) ? "L" : "M"}${place(point)}` : ""));
    const hasDot = (_, own) => isValue(own) && (points.length <= MOST_DOTS || !(isValue(own - 1) || isValue(own + 1)));
    const dots = points.filter(hasDot).map((point) => `M${place(point)}h.01`);
    const paths = [svg("path", { d: steps.join("") }), svg("path", { class: "dots", d: dots.join("") })];
    return svg("g", { class: `series s${index}` }, paths);
  };
  const plot = svg(
    "svg",
    { class: "area", role: "img", "aria-label": `Line chart of ${counted(all.length, "value")}` },
    ticks.map((value) => [
      svg("line", { class: "grid", x2: "100%", y1: percent(at(value)), y2: percent(at(value)) }),
      svg("text", { x: -8, y: percent(at(value)), dy: 4 }, COMPACT.format(value)),
    ]),
    svg("svg", { viewBox: `0 0 ${SIDE} ${SIDE}`, preserveAspectRatio: "none" }, series.map(line)),
  );
  const readout = html("p", { class: "readout actions quiet" });
  plot.addEventListener("pointermove", (event) => {
    const box = plot.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.x) / box.width, (event.clientY - box.y) / box.height];
    const distance = ({ lo, value }) =>
      value === null ? Infinity : 20 * Math.abs(time.at(lo) - x) + Math.abs(at(value) - y);
    const nearer = (best, point) => (distance(point) < distance(best) ? point : best);
    const point = series.map(({ name, points }) => ({ name, ...points.reduce(nearer) })).reduce(nearer);
    readout.replaceChildren(isolated(point.name), ` ${point.time}: ${number(point.value)}`);
  });
  const key = ({ name }, index) =>
    html("span", {}, svg("svg", { class: `series s${index}` }, svg("path", { d: "M0 6h18" })), isolated(name));
  const legend = [series[0].name && series.map(key), time.day && html("span", {}, `The first tick is on ${time.day}`)];
  return html("div", { class: "lines" }, plot, labels(time), html("div", { class: "legend" }, legend), readout);
}

/** Round ticks. The scale starts at zero unless that would flatten the lines. */
function valueScale(values) {
  let [least, most] = [Math.min, Math.max].map((extreme) => values.reduce((a, b) => extreme(a, b)));
  if (least > 0 && (least < most / 2 || least === most)) least = 0;
  if (most < 0 && (most > least / 2 || least === most)) most = 0;
  const rough = (most - least || 1) / TICKS;
  const step = [1, 2, 5, 10].map((own) => own * 10 ** Math.floor(Math.log10(rough))).find((own) => own >= rough);
  const first = Math.floor(least / step);
  const count = Math.max(1, Math.ceil(most / step) - first);
  return {
    ticks: Array.from({ length: count + 1 }, (_, at) => (first + at) * step),
    at: (value) => 1 - (value / step - first) / count,
  };
}
