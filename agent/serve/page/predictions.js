/** Answers that are likely and not known, each with what it rests on. */

import { html, isolated } from "./dom.js";
import { table } from "./lists.js";

const FIRST_ROWS = 10;

function step(mark, { subject, relation, object }) {
  const parts = [isolated(subject), " · ", isolated(relation), " · ", isolated(object)];
  return html("div", {}, html("span", { class: mark === "known" ? "quiet" : "status" }, `${mark} `), parts);
}

function grounds({ facts, links }) {
  const steps = [...facts.map((fact) => step("known", fact)), ...links.map((link) => step("predicted", link))];
  return steps.length ? steps : html("span", { class: "quiet" }, "the reasoner's score alone");
}

const COLUMNS = [
  { title: "Prediction", cell: ({ answer }) => isolated(answer) },
  { title: "Score", cell: ({ score }) => (score < 0.01 ? "under 0.01" : score.toFixed(2)), kind: "time" },
  { title: "Rests on", cell: grounds },
];

export function predictionsView({ predictions }) {
  return html(
    "section",
    { class: "predictions" },
    html("h3", {}, "Predicted, not known"),
    html("p", { class: "caveat" }, "The graph does not give these answers. They are likely, and may be wrong."),
    table("Predictions", COLUMNS, predictions, FIRST_ROWS),
  );
}
