/** One name's timeline and neighbours. */

import { get } from "./api.js";
import { html, isolated, named, waiting } from "./dom.js";
import { factViews } from "./facts.js";
import { graphs } from "./graphs.js";
import { openSheet } from "./sheet.js";
import { counted, number } from "./words.js";

const MOST_NEIGHBOURS = 12;

export async function showAbout(name) {
  const { signal, show } = openSheet(isolated(name));
  show(waiting("Loading…"));
  try {
    const { data } = await get("about", { model: graphs.model, known_at: graphs.knownAt, name }, signal);
    const { things } = data[0];
    const shared = `${number(things)} things have this name${things > data.length ? `; here are ${data.length}` : ""}.`;
    show(things > 1 && html("p", { class: "caveat" }, shared), data.map(thingView));
  } catch (error) {
    show(html("p", { class: "problem", role: "alert" }, error.message));
  }
}

function thingView({ id, name, things, facts, facts_total: total }) {
  const cut = `These are ${number(facts.length)} of its ${counted(total, "fact")}.`;
  return html(
    "section",
    {},
    things > 1 && html("h3", {}, isolated(id)),
    total > facts.length && html("p", { class: "caveat" }, cut),
    neighbours(name, facts),
    factViews("Facts", facts, [], { title: name }),
  );
}

function neighbours(name, facts) {
  const groups = Map.groupBy(facts, (fact) => (fact.subject === name ? `${fact.relation} →` : `← ${fact.relation}`));
  const entry = ([relation, own]) => {
    const others = [...new Set(own.map((fact) => (fact.subject === name ? fact.object : fact.subject)))];
    const shown = others.slice(0, MOST_NEIGHBOURS).flatMap((other, at) => [at > 0 && ", ", named(other)]);
    const more = others.length > MOST_NEIGHBOURS && ` and ${number(others.length - MOST_NEIGHBOURS)} more`;
    return [html("dt", { class: "quiet" }, isolated(relation)), html("dd", {}, shown, more)];
  };
  return html("dl", { class: "neighbours", "aria-label": "Neighbours" }, [...groups].flatMap(entry));
}
