/** A result with several columns: the chart that suits it, and its table. */

import { bars } from "./bars.js";
import { choice, folded, html, isolated, labelled, named } from "./dom.js";
import { lines } from "./lines.js";
import { table } from "./lists.js";
import { imageButton } from "./picture.js";
import { period } from "./time.js";
import { timeline } from "./timeline.js";
import { counted } from "./words.js";

const PAGE = 20;
const LEAST_POINTS = 4;
const MOST_LINES = 8;
const NUMBER = /^-?\d+(\.\d+)?(e[-+]?\d+)?$/;
const YEAR = /^-?(\d{4,}|\d+X+)(-|$)/;
const TIME_HEADING = /year|decade|century|date|time|start|end|period/i;
const ID_HEADING = /(^|[\s_.])(id|Id|ID)$|[a-z](Id|ID)$/;
const RANKING = /^\((top|bottom|limit) /;

/** @returns {"time" | "number" | "text"} A column of bare years is told from amounts by its heading. */
function kindOf(title, cells) {
  const filled = cells.filter((cell) => cell !== null);
  const areNumbers = filled.length > 0 && filled.every((cell) => NUMBER.test(cell));
  const areTimes = filled.length > 0 && filled.every((cell) => YEAR.test(cell) && period(cell));
  const isMeasure = /\b(count|number|sum|total|average|duration|length)\b|s$/i.test(title);
  if (areTimes && (!areNumbers || (TIME_HEADING.test(title) && !isMeasure))) return "time";
  return areNumbers ? "number" : "text";
}

export function resultView(answer, title, isWhole) {
  const { columns: titles, rows } = answer.table;
  const columns = titles.map((title, at) => ({
    title,
    at,
    kind: kindOf(
      title,
      rows.map((row) => row[at]),
    ),
  }));
  const listed = () => table("Result", columns.map(tableColumn), rows, PAGE);
  const figure = isWhole && chartView(columns, rows, title, RANKING.test(answer.plan));
  return html(
    "section",
    { class: "grouped" },
    figure ? [figure, folded(`Table of ${counted(rows.length, "row")}`, listed)] : listed(),
  );
}

function tableColumn({ title, at, kind }) {
  const read = { number: Number, time: (cell) => period(cell).lo, text: String }[kind];
  return {
    title,
    kind: kind !== "text" && kind,
    cell: (row) => (row[at] === null ? "" : kind === "text" ? named(row[at]) : isolated(row[at])),
    value: (row) => (row[at] === null ? null : read(row[at])),
  };
}

function chartView(columns, rows, title, isRanking) {
  const measures = columns.filter(({ kind, at, title }) => kind === "number" && at > 0 && !ID_HEADING.test(title));
  const keys = columns.filter((column) => !measures.includes(column));
  const times = keys.filter(({ kind }) => kind === "time");
  if (times.length === 2 && keys[0].kind === "text") return intervals(keys[0], times, rows, title);
  // One row of figures is no comparison.
  if (!measures.length || keys.length > 3 || (rows.length === 1 && keys[0].kind === "number")) return null;

  const place = html("div");
  const draw = (measure) => {
    const heading = html(
      "h3",
      {},
      isolated(measure.title),
      " by ",
      isolated(keys.map(({ title }) => title).join(" and ")),
    );
    const series = !isRanking && times.length === 1 && seriesOf(times[0], keys, measure, rows);
    const figure = html("figure", {}, heading, series ? lines(series) : bars(barsOf(keys, measure, rows, isRanking)));
    place.replaceChildren(figure, html("p", { class: "actions corner" }, imageButton(figure, title)));
  };
  draw(measures[0]);
  const options = measures.map(({ title }, at) => [at, title]);
  const chooser =
    measures.length > 1 &&
    labelled(
      "Chart of",
      choice(options, "0", (at) => draw(measures[at])),
    );
  return html("div", { class: "charted" }, place, chooser && html("div", { class: "controls" }, chooser));
}

function label(keys, row) {
  return keys.map(({ at }) => row[at] ?? "no value").join(", ");
}

function amount({ at }, row) {
  return row[at] === null ? null : Number(row[at]);
}

/** A line for each group, or null unless each has one value at a time. */
function seriesOf(time, keys, measure, rows) {
  const others = keys.filter((key) => key !== time);
  if (rows.some((row) => row[time.at] === null)) return null;
  const series = [...Map.groupBy(rows, (row) => label(others, row))].map(([name, own]) => ({
    name,
    points: own.map((row) => ({ time: row[time.at], ...period(row[time.at]), value: amount(measure, row) })),
  }));
  series.forEach(({ points }) => points.sort((a, b) => a.lo - b.lo));
  const isSeries = ({ points }) => new Set(points.map(({ lo }) => lo)).size === points.length;
  const isLong = ({ points }) => points.filter(({ value }) => value !== null).length >= LEAST_POINTS;
  return series.length <= MOST_LINES && series.every(isSeries) && series.some(isLong) ? series : null;
}

function barsOf(keys, measure, rows, isRanking) {
  const [{ kind, at }] = keys;
  const start = (row) => period(row[at])?.lo ?? Number.MAX_VALUE;
  const ordered = kind === "time" && !isRanking ? rows.toSorted((a, b) => start(a) - start(b)) : rows;
  const isName = keys.length === 1 && kind === "text";
  return ordered.map((row) => ({
    name: label(keys, row),
    isName: isName && row[at] !== null,
    value: amount(measure, row),
  }));
}

function intervals(name, [start, end], rows, title) {
  const spans = rows.map((row) => ({
    subject: row[name.at] ?? "",
    relation: "",
    object: "",
    start: row[start.at],
    end: row[end.at],
  }));
  const isForward = (span) => !span.start || !span.end || period(span.start).lo < period(span.end).hi;
  const figure = spans.every(isForward) && timeline(spans, [], title);
  return figure && html("div", {}, html("h3", {}, isolated(`${start.title} to ${end.title}`)), figure);
}
