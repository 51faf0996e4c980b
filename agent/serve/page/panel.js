/** What the data holds. A click on a column, relation or value puts it in the question. */

import { post } from "./api.js";
import { attempt, button, folded, html, isolated, prose } from "./dom.js";
import { graphs } from "./graphs.js";
import { paged, questionList } from "./lists.js";
import { changeCounts, counted, number } from "./words.js";

const FIRST_ITEMS = 25;
const FEW_TABLES = 2;
const FEW_VALUES = 5;
const TIMINGS = { point: "events", interval: "intervals" };

export function panelView(graph, { kinds, versions, taught }, { onAsk, onInsert, onCheck, onChange }) {
  const word = (text, kind = "") =>
    button(isolated(String(text)), () => onInsert(String(text)), { class: `link ${kind}` });
  const words = (texts) => texts.slice(0, FEW_VALUES).flatMap((text, at) => [at > 0 && ", ", word(text)]);
  const entry = (name, about, ...details) =>
    html("li", {}, word(name, "term"), " ", html("span", { class: "tag" }, about), html("div", {}, ...details));

  const column = ({ name, role, values, range, different }) => {
    const more = different - Math.min(values.length, FEW_VALUES);
    if (!values.length) return entry(name, role, prose(range.map(bound(role)).join(" to ")));
    return entry(name, role, words(values), more > 0 && ` and ${number(more)} more`);
  };
  const table = ({ name, rows, columns }) =>
    folded(
      [isolated(name), " ", html("span", { class: "tag" }, counted(rows, "row"))],
      () => list(name, columns, column),
      {
        open: graph.tables.length <= FEW_TABLES,
      },
    );
  const relation = ({ name, facts, timing, subjects, objects }) =>
    entry(name, `${number(facts)}, ${TIMINGS[timing] ?? timing}`, words(subjects), " → ", words(objects));
  const kind = ({ noun, things, examples }) => entry(noun, number(things), words(examples));
  const forget = ({ words }) => post("teach", { model: graphs.model, words, forget: true }).then(() => onChange());
  const lesson = (own) =>
    html("li", {}, isolated(own.text), " ", graphs.writable && attempt("Forget", () => forget(own), { class: "link" }));
  const part = (title, items, render, open = false) =>
    items.length > 0 && folded(title, () => list(title, items, render), { open });

  const cut = graph.relations.length < graph.relations_total;
  const relations = cut ? `The ${number(graph.relations.length)} commonest relations` : "Relations";
  return html(
    "div",
    {},
    html("h2", {}, "What the data holds"),
    graph.time_span && html("p", { class: "quiet" }, prose(graph.time_span.join(" to "))),
    graph.tables.map(table),
    graph.tables.length > 0 && html("p", { class: "actions" }, button("How it was read", onCheck)),
    part(relations, graph.relations, relation, !graph.tables.length),
    part("Kinds", kinds, kind),
    part("Taught", taught, lesson),
    part("Versions", versions.toReversed(), version),
    graph.examples.length > 0 && folded("Examples", () => questionList(graph.examples, onAsk)),
  );
}

function bound(role) {
  return (value) => (role === "measure" && typeof value === "number" ? number(value) : value);
}

function list(label, items, render) {
  const element = html("ul", { "aria-label": label });
  return [element, paged(element, items, render, FIRST_ITEMS)];
}

function version(own) {
  const when = html("span", { class: "tag" }, own.time.slice(0, 16).replace("T", " "));
  const files = own.sources.flatMap((name) => ["; ", isolated(name)]);
  return html(
    "li",
    {},
    html("b", {}, `${own.version}. ${own.action}`),
    " ",
    when,
    html("div", {}, changeCounts(own), files),
  );
}
