/** What stands above the conversation: the graph's size and questions to begin with, or an empty library. */

import { button, byId, html, isolated, prose } from "./dom.js";
import { questionList } from "./lists.js";
import { counted } from "./words.js";

export function overviewView(graph, { onAsk, onCheck }) {
  const { tables } = graph;
  const rows = tables.reduce((sum, table) => sum + table.rows, 0);
  const sizes = tables.length
    ? [counted(tables.length, "table"), counted(rows, "row")]
    : [
        counted(graph.facts, "fact"),
        counted(graph.entities, "entity", "entities"),
        counted(graph.relations_total, "relation"),
      ];
  return html(
    "div",
    {},
    html("h2", {}, isolated(graph.name)),
    html("p", { class: "quiet" }, prose([...sizes, graph.time_span?.join(" to ")].filter(Boolean).join(" · "))),
    html(
      "div",
      { class: "opening" },
      tables.length > 0 && html("p", { class: "actions" }, button("Check how it was read", onCheck)),
      graph.examples.length > 0 && [html("h3", {}, "Try a question"), questionList(graph.examples, onAsk)],
    ),
  );
}

export function welcomeView() {
  return html(
    "div",
    { class: "welcome" },
    html("h2", {}, "Drop your files here"),
    html("p", { class: "quiet" }, "CSV, Excel, Parquet, JSON, SQLite, DuckDB or RDF. Related files go together."),
    button("Choose files", () => byId("files").click(), { class: "primary" }),
  );
}
