/** Lists and tables that stay quick at any length, by showing a part at a time. */

import { button, html } from "./dom.js";
import { number } from "./words.js";

const STEP = 200;

/**
 * Puts the `first` items into `container`.
 * @returns {HTMLElement | null} The control that adds more, if there are more.
 */
export function paged(container, items, render, first) {
  let shown = 0;
  const status = html("span", { class: "quiet", tabindex: -1 });
  const more = button("Show more", () => {
    const at = shown;
    show(STEP);
    const next = container.children[at].querySelector("button");
    if (next) next.focus();
    else if (more.hidden) status.focus({ preventScroll: true });
  });

  function show(count) {
    container.append(...items.slice(shown, shown + count).map((item, at) => render(item, shown + at)));
    shown = Math.min(items.length, shown + count);
    status.textContent = `Showing ${number(shown)} of ${number(items.length)}`;
    more.hidden = shown === items.length;
  }

  show(first);
  return more.hidden ? null : html("p", { class: "actions" }, status, more);
}

/**
 * @param {{title: string, cell: (row: any) => any, kind?: string}[]} columns `kind` is a CSS class.
 */
export function table(label, columns, rows, first) {
  const head = columns.map(({ title, kind }) => html("th", { scope: "col", class: kind }, title));
  const line = (row) => html("tr", {}, columns.map(({ cell, kind }) => html("td", { class: kind }, cell(row))));
  const body = html("tbody");
  const more = paged(body, rows, line, first);
  const whole = html("table", { "aria-label": label }, html("thead", {}, html("tr", {}, head)), body);
  return html("div", {}, html("div", { class: "scroller", tabindex: 0 }, whole), more);
}

export function questionList(questions, onAsk) {
  const item = (question) => html("li", {}, button(question, () => onAsk(question), { dir: "auto" }));
  return html("ul", { class: "offers", "aria-label": "Example questions" }, questions.map(item));
}
