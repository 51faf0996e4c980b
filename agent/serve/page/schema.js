/** How each table was read, with controls to correct it. docs/tables.md describes the fields. */

import { get, putGraph } from "./api.js";
import { button, byId, choice, folded, html, isolated, labelled, waiting } from "./dom.js";
import { graphs } from "./graphs.js";
import { table } from "./lists.js";
import { closeSheet, openSheet } from "./sheet.js";
import { counted } from "./words.js";

const FEW_TABLES = 2;
const FIRST_COLUMNS = 40;
const ROLES = ["name", "category", "identifier", "measure", "time", "text"];
const LEFT_OUT = "left out";
const OVER_TIME = { "": "Not known", flow: "Adds up over time", level: "A level: never adds up" };
const OPEN_ENDS = { ongoing: "Still going on", unknown: "Not known", point: "A moment" };
const DAY_FIRST = { "": "Choose…", true: "Day first: 31/12", false: "Month first: 12/31" };
const DECIMALS = { "": "Choose…", false: "1,234.5", true: "1.234,5" };

export function warningsView(warnings) {
  return warnings.map((text) => html("p", { class: "caveat", dir: "auto" }, text));
}

export async function showSchema(warnings, onChange) {
  const { signal, show } = openSheet(html("span", {}, "How ", isolated(graphs.model), " was read"));
  const { model } = graphs;
  show(waiting("Loading…"));
  let read;
  try {
    read = await get("schema", { model }, signal);
  } catch (error) {
    return show(html("p", { class: "problem", role: "alert" }, error.message));
  }
  const { tables } = read;
  const stated = new Map(Object.entries(read.stated));
  const status = html("div", { role: "alert" });
  const apply = button("Apply", () => reread(Object.fromEntries(stated)), { class: "primary", hidden: true });
  const reset = button("Undo all corrections", () => reread({}), { hidden: !stated.size || !graphs.writable });
  const start = button("Start asking", () => (closeSheet(), byId("question").focus()), {
    class: "primary",
    autofocus: true,
  });
  const discard = button("Discard", () => showSchema(warnings, onChange), { hidden: true });

  /** The fields that the user has stated of a table. Asking for them means that one is about to change. */
  function editing(name) {
    [apply.hidden, discard.hidden, start.hidden] = [false, false, true];
    if (!stated.has(name)) stated.set(name, {});
    return stated.get(name);
  }

  async function reread(schema) {
    const meter = waiting("Reading again…");
    status.replaceChildren(meter);
    try {
      const result = await putGraph(model, [], { schema: JSON.stringify(schema) }, signal, meter.report);
      await onChange(model);
      if (!signal.aborted) showSchema(result.warnings, onChange);
    } catch (error) {
      status.replaceChildren(html("p", { class: "problem", dir: "auto" }, error.message));
    }
  }

  const part = (own) =>
    folded(
      [isolated(own.name), " ", html("span", { class: "tag" }, counted(own.rows, "row")), mark(own)],
      () => tableView(own, tables, () => editing(own.name)),
      { open: tables.length <= FEW_TABLES },
    );
  show(
    warningsView(warnings.filter((text) => !tables.some((own) => own.warnings.some((note) => text.includes(note))))),
    tables.length ? tables.map(part) : html("p", {}, "It holds facts, each with a subject, a relation and an object."),
    !graphs.writable && html("p", { class: "quiet" }, "Only a graph in a server’s --library can be corrected here."),
    html("footer", {}, status, html("p", { class: "actions" }, apply, discard, start, reset)),
  );
}

function mark({ warnings }) {
  return warnings.length > 0 && html("span", { class: "status" }, ` ${counted(warnings.length, "note")}`);
}

function tableView(own, tables, edit) {
  const sample = own.columns.map(({ name }, at) => ({ title: name, cell: (row) => isolated(row[at] ?? "") }));
  const columns = [...own.columns, ...own.ignore.map((name) => ({ name, role: LEFT_OUT }))];
  return [
    own.description.map((line) => html("p", { dir: "auto" }, line)),
    warningsView(own.warnings),
    html("div", { class: "sample" }, table(`First rows of ${own.name}`, sample, own.first_rows, own.first_rows.length)),
    html(
      "fieldset",
      { disabled: !graphs.writable, "aria-label": `Schema of ${own.name}` },
      rowControls(own, edit),
      table(`Columns of ${own.name}`, columnControls(own, tables, edit), columns, FIRST_COLUMNS),
    ),
  ];
}

function rowControls(own, edit) {
  const times = own.columns.filter(({ type }) => type === "time").map(({ name }) => [name, name]);
  const when = (field, title) => {
    const select = choice([["", "None"], ...times], own[field] ?? "", (name) => {
      // A row has a moment or an interval, and not both.
      for (const other of name ? (field === "time" ? ["start", "end"] : ["time"]) : []) selects[other].value = "";
      for (const [each, { value }] of Object.entries(selects)) edit()[each] = value;
    });
    selects[field] = select;
    return labelled(title, select);
  };
  const selects = {};
  const noun = html("input", { value: own.noun, size: 12 });
  noun.addEventListener("input", () => (edit().noun = noun.value));
  return html(
    "div",
    { class: "controls" },
    labelled("A row is one", noun),
    times.length > 0 && [when("time", "Dated by"), when("start", "Or lasting from"), when("end", "Until")],
    own.start &&
      labelled(
        "An empty end is",
        choice(OPEN_ENDS, own.open_end, (value) => (edit().open_end = value)),
      ),
  );
}

/** The controls also change `own`, so that they keep their values when another page of columns is shown. */
function columnControls(own, tables, edit) {
  const state = (column, fields) => {
    const listed = (edit().columns ??= []);
    if (!listed.some(({ name }) => name === column.name)) listed.push({ name: column.name });
    const entry = listed.find(({ name }) => name === column.name);
    if (fields.role) for (const field of Object.keys(entry)) field === "name" || delete entry[field];
    Object.assign(entry, fields);
    Object.assign(column, fields);
  };
  const include = (field, name, isIn) => {
    own[field] = edit()[field] = [...own[field].filter((other) => other !== name), ...(isIn ? [name] : [])];
  };
  const role = (column) =>
    choice(
      [...ROLES, LEFT_OUT].map((one) => [one, one]),
      column.role,
      (value) => {
        if (value === LEFT_OUT || own.ignore.includes(column.name)) include("ignore", column.name, value === LEFT_OUT);
        if (value === LEFT_OUT) column.role = value;
        else state(column, { role: value });
      },
      `Role of ${column.name}`,
    );
  const tick = (field, title) => (column) => {
    const box = html("input", {
      type: "checkbox",
      checked: own[field].includes(column.name),
      "aria-label": `${column.name} ${title}`,
    });
    box.addEventListener("change", () => include(field, column.name, box.checked));
    return box;
  };
  const refers = ({ name }) => {
    const targets = tables.filter(({ key }) => key.length === 1).map((other) => [other.name, other.name]);
    const link = own.foreign_keys.find(({ columns }) => columns.includes(name));
    if (link && !targets.some(([target]) => target === link.table)) targets.push([link.table, link.table]);
    return choice(
      [["", "Nothing"], ...targets],
      link?.table ?? "",
      (target) => {
        const others = own.foreign_keys.filter(({ columns }) => !columns.includes(name));
        own.foreign_keys = edit().foreign_keys = target ? [...others, { columns: [name], table: target }] : others;
      },
      `${name} refers to`,
    );
  };
  const details = (column) => {
    const doubt = Object.hasOwn(own.ambiguous, column.name) ? own.ambiguous[column.name] : "";
    const either = (field, options, title) =>
      choice(
        options,
        String(column[field] ?? ""),
        (value) => value && state(column, { [field]: value === "true" }),
        `${title} of ${column.name}`,
      );
    const unit = html("input", {
      value: column.unit ?? "",
      size: 6,
      placeholder: "Unit",
      "aria-label": `Unit of ${column.name}`,
    });
    unit.addEventListener("input", () => state(column, { unit: unit.value.trim() }));
    const overTime = (value) => state(column, { over_time: value });
    return html(
      "div",
      { class: "details" },
      (doubt.includes("--day-first") || column.day_first != null) && either("day_first", DAY_FIRST, "Dates"),
      (doubt.includes("--decimal") || column.decimal_comma != null) && either("decimal_comma", DECIMALS, "Numbers"),
      column.role === "measure" &&
        !doubt && [choice(OVER_TIME, column.over_time ?? "", overTime, `${column.name} over time`), unit],
    );
  };
  return [
    { title: "Column", cell: ({ name }) => isolated(name) },
    { title: "Role", cell: role },
    { title: "Key", cell: tick("key", "is in the key"), kind: "time" },
    { title: "Names it", cell: tick("label", "names the row"), kind: "time" },
    ...(tables.length > 1 || own.foreign_keys.length ? [{ title: "Refers to", cell: refers }] : []),
    { title: "Values", cell: details },
  ];
}
