/** Categories as bars, which run both ways from zero. */

import { html, isolated, named, percent, svg } from "./dom.js";
import { counted, number } from "./words.js";

const MOST_BARS = 40;

/** @param {{name: string, isName: boolean, value: number | null}[]} items */
export function bars(items) {
  const shown = items.slice(0, MOST_BARS);
  const least = Math.min(0, ...shown.map(({ value }) => value));
  const most = Math.max(0, ...shown.map(({ value }) => value));
  const at = (value) => (value - least) / (most - least || 1);
  const cut = `The chart shows the first ${MOST_BARS} of ${counted(items.length, "row")}.`;
  return [
    html("ol", { class: "chart", "aria-label": "Bar chart" }, shown.map((item) => bar(item, at))),
    items.length > MOST_BARS && html("p", { class: "caveat" }, cut),
  ];
}

function bar({ name, isName, value }, at) {
  const [from, to] = [at(Math.min(0, value)), at(Math.max(0, value))];
  const box = { x: percent(from), width: percent(to - from), y: 4, height: 16, rx: 2 };
  return html(
    "li",
    {},
    html("span", { class: "key" }, isName ? named(name) : isolated(name)),
    svg(
      "svg",
      { "aria-hidden": "true" },
      svg("rect", { class: value < 0 && "negative", ...box }),
      svg("line", { x1: percent(at(0)), x2: percent(at(0)), y2: "100%" }),
    ),
    html("span", { class: "number" }, value === null ? "no value" : number(value)),
  );
}
