/** A grouped result as bars, with its numbers in a table. Any other result is only a table. */

import { folded, html, isolated, percent, svg } from "./dom.js";
import { table } from "./lists.js";
import { period } from "./time.js";
import { counted, number } from "./words.js";

const MOST_BARS = 40;
const FIRST_ROWS = 50;
const NUMBER = /^-?\d+(\.\d+)?(e[-+]?\d+)?$/;
const UNITS = new Set(["century", "decade", "year", "quarter", "month", "day", "hour", "minute", "second"]);

/** @param {{columns: string[], rows: (string | null)[][]}} result */
export function chart({ columns: titles, rows }) {
  const columns = titles.map((title, at) =>
    at > 0 && rows.every((row) => row[at] === null || NUMBER.test(row[at]))
      ? { title, cell: (row) => row[at] ?? "", kind: "number" }
      : { title, cell: (row) => isolated(row[at] ?? "") },
  );
  if (columns.length !== 2 || columns[1].kind !== "number" || rows.some((row) => row.includes(null))) {
    return html("section", { class: "grouped" }, table("Result", columns, rows, FIRST_ROWS));
  }

  const [key, measure] = titles;
  const bars = rows.slice(0, MOST_BARS).map(([name, value]) => ({ name, value: Number(value) }));
  if (UNITS.has(key)) bars.sort((a, b) => period(a.name).lo - period(b.name).lo);
  const least = Math.min(0, ...bars.map(({ value }) => value));
  const most = Math.max(0, ...bars.map(({ value }) => value));
  const at = (value) => (value - least) / (most - least || 1);

  const total = counted(rows.length, "row");
  const cut = `The chart shows the first ${MOST_BARS} of ${total}. The table and the CSV have them all.`;
  return html(
    "section",
    { class: "grouped" },
    html("h3", {}, `${measure} by ${key}`),
    html("ol", { class: "chart", "aria-label": "Bar chart" }, bars.map((item) => bar(item, at))),
    rows.length > MOST_BARS && html("p", { class: "caveat" }, cut),
    folded(`Table of ${total}`, () => table("Grouped result", columns, rows, FIRST_ROWS)),
  );
}

function bar({ name, value }, at) {
  const [from, to] = [at(Math.min(0, value)), at(Math.max(0, value))];
  const box = { x: percent(from), width: percent(to - from), y: 4, height: 16, rx: 2 };
  return html(
    "li",
    {},
    html("span", { class: "key" }, isolated(name)),
    svg(
      "svg",
      { "aria-hidden": "true" },
      svg("rect", { class: value < 0 && "negative", ...box }),
      svg("line", { x1: percent(at(0)), x2: percent(at(0)), y2: "100%" }),
    ),
    html("span", { class: "number" }, number(value)),
  );
}
