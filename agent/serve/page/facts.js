/** The facts behind an answer, or those nearest to a question that has none. */

import { html, isolated } from "./dom.js";
import { table } from "./lists.js";
import { timeline } from "./timeline.js";
import { counted, number, timing } from "./words.js";

const FIRST_ROWS = 12;

const COLUMNS = [
  { title: "Subject", cell: (fact) => isolated(fact.subject) },
  { title: "Relation", cell: (fact) => isolated(fact.relation) },
  { title: "Object", cell: (fact) => isolated(fact.object) },
  { title: "Start", cell: (fact) => fact.start ?? absent(fact), kind: "time" },
  { title: "End", cell: (fact) => (fact.ongoing ? quiet("ongoing") : (fact.end ?? absent(fact))), kind: "time" },
  { title: "Source", cell: (fact) => isolated(fact.source), kind: "quiet" },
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

export function evidenceView({ evidence, evidence_total: total, windows, summary }) {
  const share = `${number(evidence.length)} of the ${counted(total, "fact")}`;
  const cut = `This page and the evidence CSV hold only ${share} behind the answer.`;
  return html(
    "section",
    { class: "evidence" },
    html("h3", {}, "Evidence ", quiet(counted(total, "fact"))),
    total > evidence.length && html("p", { class: "caveat" }, cut),
    factViews("Evidence", evidence, windows, summary),
  );
}

export function nearbyView({ nearby, windows }) {
  return html(
    "section",
    { class: "nearby" },
    html("h3", {}, "Nearby facts"),
    html("p", { class: "caveat" }, "These come closest to fitting the question. They are not evidence."),
    factViews("Nearby facts", nearby, windows),
  );
}

function factViews(label, facts, windows, cited = false) {
  const numbers = cited ? [{ title: "Cited as", cell: (fact) => `[${facts.indexOf(fact) + 1}]`, kind: "quiet" }] : [];
  const undated = facts.filter((fact) => timing(fact) === "undated").length;
  const qualified = facts.some((fact) => Object.keys(fact.qualifiers).length);
  const undrawn = `${counted(undated, "undated fact is", "undated facts are")} not drawn on a timeline.`;
  return [
    timeline(facts, windows),
    undated > 0 && html("p", { class: "caveat" }, undrawn),
    table(label, [...numbers, ...COLUMNS, ...(qualified ? [QUALIFIERS] : [])], facts, FIRST_ROWS),
  ];
}
