/** The facts behind an answer, or those nearest to a question that has none. */

import { folded, html, isolated, named } from "./dom.js";
import { table } from "./lists.js";
import { period } from "./time.js";
import { timeline } from "./timeline.js";
import { counted, number, timing } from "./words.js";

const FIRST_ROWS = 12;

const text = (title, field, show) => ({ title, cell: (fact) => show(fact[field]), value: (fact) => fact[field] });
const time = (title, field) => ({
  title,
  cell: (fact) => (field === "end" && fact.ongoing ? quiet("ongoing") : (fact[field] ?? absent(fact))),
  value: (fact) => period(fact[field])?.lo,
  kind: "time",
});
const SOURCE = { ...text("Source", "source", isolated), kind: "quiet" };
const COLUMNS = [
  text("Subject", "subject", named),
  text("Relation", "relation", isolated),
  text("Object", "object", named),
  time("Start", "start"),
  time("End", "end"),
  SOURCE,
];

const QUALIFIERS = {
  title: "Qualifiers",
  cell: (fact) =>
    Object.entries(fact.qualifiers).map(([name, value]) => html("div", {}, isolated(name), ": ", isolated(value))),
};

function quiet(text) {
  return html("span", { class: "quiet" }, text);
}

function absent(fact) {
  return quiet(timing(fact) === "undated" ? "undated" : "unknown");
}

/** Under a chart or a table it starts folded, and so do rows that are mere events. */
export function evidenceView(answer, reading, savers) {
  const { evidence, evidence_total: total, windows, summary } = answer;
  const areRows = answer.plan !== null && answer.sql !== null;
  const count = counted(total, areRows ? "row" : "fact");
  const cut = `This page shows only ${number(evidence.length)} of the ${count} behind the answer.`;
  const title = total > evidence.length ? `${reading} (${number(evidence.length)} of ${count})` : reading;
  const lasts = evidence.some((fact) => !["event", "undated"].includes(timing(fact)));
  const body = () => [
    total > evidence.length && html("p", { class: "caveat" }, cut),
    areRows
      ? [lasts && timeline(evidence, windows, title), rowsView(evidence)]
      : factViews("Evidence", evidence, windows, { title, cited: summary }),
    html("p", { class: "actions" }, savers),
  ];
  const heading = [areRows ? "Source rows " : "Evidence ", quiet(areRows ? number(total) : count)];
  const isFolded = answer.table || (areRows && !lasts && total > FIRST_ROWS);
  return html("section", { class: "evidence" }, isFolded ? folded(heading, body) : [html("h3", {}, heading), body()]);
}

/** A table's rows come as facts, with their other cells as qualifiers. Each source gets its columns back. */
function rowsView(evidence) {
  const cellsOf = (fact) => new Map([[fact.relation, fact.object], ...Object.entries(fact.qualifiers)]);
  return [...Map.groupBy(evidence, (fact) => fact.source.replace(/:\d+$/, ""))].map(([source, rows]) => {
    const headings = new Set(rows.flatMap((fact) => [...cellsOf(fact).keys()]));
    headings.delete("is a");
    const columns = [...headings].map((title) => {
      const cell = (fact) => cellsOf(fact).get(title);
      const areNumbers = rows.every((fact) => !Number.isNaN(Number(cell(fact) ?? 0)));
      return {
        title,
        cell: (fact) => isolated(cell(fact) ?? ""),
        value: (fact) => (areNumbers && cell(fact) ? Number(cell(fact)) : cell(fact)),
      };
    });
    const timings = new Set(rows.map(timing).filter((own) => own !== "undated"));
    const isMoment = timings.size === 1 && timings.has("event");
    const times = isMoment ? [time("Time", "start")] : timings.size ? [time("Start", "start"), time("End", "end")] : [];
    return table(`Rows of ${source}`, [text("Row", "subject", named), ...times, ...columns, SOURCE], rows, FIRST_ROWS);
  });
}

export function nearbyView({ nearby, windows }) {
  return html(
    "section",
    { class: "nearby" },
    html("h3", {}, "Nearby facts"),
    html("p", { class: "caveat" }, "These come closest to fitting the question. They are not evidence."),
    factViews("Nearby facts", nearby, windows, { title: "Nearby facts" }),
  );
}

export function factViews(label, facts, windows, { title, cited = false }) {
  const numbers = cited ? [{ title: "Cited as", cell: (fact) => `[${facts.indexOf(fact) + 1}]`, kind: "quiet" }] : [];
  const undated = facts.filter((fact) => timing(fact) === "undated").length;
  const qualified = facts.some((fact) => Object.keys(fact.qualifiers).length);
  const undrawn = `${counted(undated, "undated fact is", "undated facts are")} not drawn on a timeline.`;
  return [
    timeline(facts, windows, title),
    undated > 0 && html("p", { class: "caveat" }, undrawn),
    table(label, [...numbers, ...COLUMNS, ...(qualified ? [QUALIFIERS] : [])], facts, FIRST_ROWS),
  ];
}
