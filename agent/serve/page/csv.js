/** CSV in which no cell is a formula, by the rule of agent/answering/spreadsheet.py. */

import { html } from "./dom.js";

// These classes are Python's \s and \d, which are wider than JavaScript's.
const FORMULA = /^(?:[\p{White_Space}\x1c-\x1f]*[=+\-@＝＋－＠]|[\t\r\n])/u;
const NUMBER = /^-\p{Nd}+(?:\.\p{Nd}+)?$/u;
const CONTROL = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]/g;
// Without it, Excel reads UTF-8 in the system's code page.
const BYTE_ORDER_MARK = "\ufeff";
const RELEASE_MS = 60_000;

/** The table of a grouped result; otherwise one row for each answer. */
export function answerRows({ table, answers, answer_ids: ids, predicted, scores }) {
  if (table) return [table.columns, ...table.rows];
  if (predicted.includes(true)) {
    const marked = answers.map((answer, at) => [answer, ids[at], predicted[at] ? "yes" : "no", scores[at]]);
    return [["answer", "answer_id", "predicted", "score"], ...marked];
  }
  return [["answer", "answer_id"], ...answers.map((answer, at) => [answer, ids[at]])];
}

export function evidenceRows(facts) {
  const fields = ["subject", "relation", "object", "start", "end", "ongoing", "source"];
  const qualifiers = (fact) => (Object.keys(fact.qualifiers).length ? JSON.stringify(fact.qualifiers) : "");
  return [
    [...fields, "qualifiers"],
    ...facts.map((fact) => [...fields.map((field) => fact[field] ?? ""), qualifiers(fact)]),
  ];
}

function spelledOut(control) {
  return `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

function cell(value) {
  const text = String(value ?? "").replace(CONTROL, spelledOut);
  const inert = FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

export function download(name, rows) {
  const text = rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
  const url = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, text], { type: "text/csv;charset=utf-8" }));
  html("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), RELEASE_MS);
}
