/** What the graph holds, and questions to begin with. */

import { folded, html, isolated, prose } from "./dom.js";
import { questionList, table } from "./lists.js";
import { counted, number } from "./words.js";

const FIRST_RELATIONS = 20;
const TIMINGS = { point: "events", interval: "intervals" };

const COLUMNS = [
  { title: "Relation", cell: ({ name }) => isolated(name) },
  { title: "Facts", cell: ({ facts }) => number(facts), kind: "number" },
  { title: "Mostly", cell: ({ timing }) => TIMINGS[timing] ?? timing },
  { title: "Common subjects", cell: ({ subjects }) => names(subjects) },
  { title: "Common objects", cell: ({ objects }) => names(objects) },
];

function names(items) {
  return items.flatMap((name, at) => [at > 0 && "; ", isolated(name)]);
}

export function overviewView(graph, onAsk) {
  const figures = [
    counted(graph.facts, "fact"),
    counted(graph.entities, "entity", "entities"),
    counted(graph.relations_total, "relation"),
    graph.time_span?.join(" to "),
  ];
  const cut = graph.relations.length < graph.relations_total;
  const title = cut ? `The ${number(graph.relations.length)} commonest relations` : "Relations";
  return html(
    "div",
    {},
    html("h2", {}, isolated(graph.name)),
    html("p", { class: "quiet" }, prose(figures.filter(Boolean).join(" · "))),
    html(
      "div",
      { class: "opening" },
      folded(title, () => table("Relations", COLUMNS, graph.relations, FIRST_RELATIONS)),
      graph.examples.length > 0 && [html("h3", {}, "Try a question"), questionList(graph.examples, onAsk)],
    ),
  );
}
