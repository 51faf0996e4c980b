/** Facts on a time axis, with the question's window. Each row also tells its time in words. */

import { axis } from "./axis.js";
import { html, isolated, percent, svg } from "./dom.js";
import { paged } from "./lists.js";
import { band, mark, sample } from "./marks.js";
import { imageButton } from "./picture.js";
import { period } from "./time.js";
import { counted, factPeriod, timing, windowWords } from "./words.js";

const FIRST_ROWS = 12;
const FIRST_WINDOWS = 4;
const CROWDED = 0.25;

/** @returns {HTMLElement | null} Null if the facts have no time to draw. */
export function timeline(facts, windows, title) {
  const dated = facts.filter((fact) => timing(fact) !== "undated");
  const times = [...dated, ...windows].flatMap(({ start, end }) => [start, end]);
  const periods = times.map(period).filter(Boolean);
  if (!dated.length || !periods.length) return null;

  const scale = axis(periods);
  const place = (time) => {
    const found = period(time);
    return found && { lo: scale.at(found.lo), hi: scale.at(found.hi) };
  };
  const rows = html("ol", { class: "rows" });
  const more = paged(rows, dated, (fact) => row(fact, place), FIRST_ROWS);
  const backdrop = svg(
    "svg",
    { class: "backdrop", "aria-hidden": "true" },
    scale.ticks.map(({ at }) => svg("line", { class: "grid", x1: percent(at), x2: percent(at), y2: "100%" })),
    windows.map((window) => windowBand(window, place)),
  );
  const figure = html(
    "figure",
    { class: "timeline", "aria-label": `Timeline of ${counted(dated.length, "fact")}` },
    labels(scale),
    html("div", { class: "plot" }, html("div", { class: "behind" }, backdrop), rows),
    legend(dated, windows, scale.day),
  );
  const actions = more ?? html("p", { class: "actions" });
  actions.append(...imageButton(figure, title));
  figure.append(actions);
  return figure;
}

function row(fact, place) {
  const relation = html("span", { class: "quiet" }, " ", isolated(fact.relation), " ");
  return html(
    "li",
    {},
    html(
      "div",
      { class: "label" },
      html("span", { class: "fact" }, isolated(fact.subject), relation, isolated(fact.object)),
      html("span", { class: "when" }, factPeriod(fact)),
    ),
    mark(timing(fact), place(fact.start), place(fact.end)),
  );
}

/** The period that bounds `before` or `after` lies outside the window. */
function windowBand({ test, start, end }, place) {
  const from = place(start)?.[test === "after" ? "hi" : "lo"] ?? 0;
  const to = place(end)?.[test === "before" ? "lo" : "hi"] ?? 1;
  return band(from, to);
}

export function labels({ ticks }) {
  const crowded = ticks.length > 2 && ticks[1].at - ticks[0].at < CROWDED;
  const text = ({ at, label }, index) =>
    svg("text", { x: percent(at), y: 13, class: crowded && index % 2 === 1 && "minor" }, label);
  return html("div", { class: "axis", "aria-hidden": "true" }, svg("svg", {}, ticks.map(text)));
}

function legend(facts, windows, day) {
  const words = windows.slice(0, FIRST_WINDOWS).map(windowWords);
  if (windows.length > FIRST_WINDOWS) words.push(`and ${windows.length - FIRST_WINDOWS} more`);
  return html(
    "figcaption",
    { class: "legend" },
    [...new Set(facts.map(timing))].map((kind) => html("span", { "aria-hidden": "true" }, sample(kind))),
    words.length > 0 &&
      html("span", {}, html("span", { class: "swatch" }), `Question’s window: ${words.join("; ")}`),
    day && html("span", {}, `The first tick is on ${day}`),
  );
}
