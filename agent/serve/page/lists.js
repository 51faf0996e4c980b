/** Lists and tables that stay quick at any length, by showing a part at a time. */

import { button, html, isolated } from "./dom.js";
import { number } from "./words.js";

const STEP = 200;
const COLLATOR = new Intl.Collator("en", { numeric: true });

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
 * A table that shows `size` rows at a time. A column with a `value` can be sorted by it.
 * @param {{title: string, cell: (row: any) => any, value?: (row: any) => any, kind?: string}[]} columns
 *   `kind` is a CSS class.
 */
export function table(label, columns, rows, size) {
  let [ordered, first] = [rows, 0];
  const body = html("tbody");
  const status = html("span", { class: "quiet", "aria-live": "polite" });
  const turn = (text, by) => button(text, () => rows[first + by] && show(first + by));
  const [back, on] = [turn("Previous", -size), turn("Next", size)];

  function show(from) {
    first = from;
    const line = (row) => html("tr", {}, columns.map(({ cell, kind }) => html("td", { class: kind }, cell(row))));
    body.replaceChildren(...ordered.slice(first, first + size).map(line));
    status.textContent = `${number(first + 1)} to ${number(first + body.rows.length)} of ${number(rows.length)}`;
    // A disabled button would lose the focus.
    [back.ariaDisabled, on.ariaDisabled] = [first === 0, first + size >= rows.length];
  }

  function heading({ title, kind, value }) {
    const cell = html("th", { scope: "col", class: kind });
    const sort = () => {
      const next = { ascending: "descending", descending: null, none: "ascending" }[cell.ariaSort ?? "none"];
      for (const other of cell.parentNode.children) other.ariaSort = other === cell ? next : null;
      ordered = next ? sorted(rows, value, next === "ascending" ? 1 : -1) : rows;
      show(0);
    };
    cell.append(value && rows.length > 1 ? button(isolated(title), sort, { class: "link" }) : isolated(title));
    return cell;
  }

  show(0);
  const whole = html("table", { "aria-label": label }, html("thead", {}, html("tr", {}, columns.map(heading))), body);
  const pager = rows.length > size && html("p", { class: "actions" }, back, on, status);
  return html("div", {}, html("div", { class: "scroller", tabindex: 0 }, whole), pager);
}

/** Missing values come last either way. */
function sorted(rows, value, sign) {
  const compare = (a, b) => (typeof a === "number" ? a - b : COLLATOR.compare(a, b));
  const order = ([a], [b]) => (a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b));
  return rows.map((row) => [value(row) ?? null, row]).sort(order).map(([, row]) => row);
}

export function questionList(questions, onAsk) {
  const item = (question) => html("li", {}, button(question, () => onAsk(question), { dir: "auto" }));
  return html("ul", { class: "offers", "aria-label": "Example questions" }, questions.map(item));
}
