/** From dropped files to a new graph, or to a preview of what they would change in the present one. */

import { putGraph } from "./api.js";
import { button, byId, choice, html, isolated, labelled, waiting } from "./dom.js";
import { graphs } from "./graphs.js";
import { table } from "./lists.js";
import { showSchema, warningsView } from "./schema.js";
import { closeSheet, openSheet } from "./sheet.js";
import { changeCounts, counted, fileSize } from "./words.js";

const LONGEST_NAME = 50;
const FIRST_CHANGES = 10;
const FILES_NAMED = 10;
const CHANGES = [
  { title: "Change", cell: ({ change }) => change, kind: "time" },
  { title: "What", cell: ({ text }) => isolated(text) },
  { title: "Source", cell: ({ source }) => isolated(source), kind: "quiet" },
];
/** Each with the field of the upload, and the flag by which a message asks for it. */
const READINGS = [
  ["day_first", "--day-first", "Dates", { true: "Day first: 31/12", false: "Month first: 12/31" }],
  ["decimal_comma", "--decimal-", "Numbers", { false: "1,234.5", true: "1.234,5" }],
  ["header", "header", "First line", { true: "Headings", false: "Data" }],
  ["skip_bad_rows", "--skip-bad-rows", "Bad rows", { true: "Leave them out" }],
  [
    "encoding",
    "--encoding",
    "Encoding",
    {
      cp1252: "Western European, Windows",
      mac_roman: "Western European, Mac",
      "latin-1": "Western European, Latin-1",
      cp1250: "Central European",
      cp1251: "Cyrillic",
      shift_jis: "Japanese",
      gb18030: "Chinese, simplified",
      big5: "Chinese, traditional",
      cp949: "Korean",
      "utf-16": "UTF-16",
    },
  ],
];

let onChange;

/** @param {(name: string) => Promise<void>} changed Told of the graph that was made or synced. */
export function connectUploads(changed) {
  onChange = changed;
  const picker = byId("files");
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  byId("add").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    take([...picker.files]);
    picker.value = "";
  });
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));
  addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    const dropped = [...event.dataTransfer.items].filter(({ kind }) => kind === "file").map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : item.getAsFile();
    });
    take((await Promise.all(dropped)).flat());
  });
}

async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const [reader, found] = [entry.createReader(), []];
  for (;;) {
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return (await Promise.all(found.map(filesIn))).flat();
    found.push(...some);
  }
}

function take(files) {
  if (!files.length) return;
  const sheet = openSheet("Add files");
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const names = files.slice(0, FILES_NAMED).flatMap(({ name }, at) => [at > 0 && ", ", isolated(name)]);
  const listed = html("p", { class: "quiet" }, `${counted(files.length, "file")}, ${fileSize(size)}: `, names);
  const job = { files, signal: sheet.signal, show: (...content) => sheet.show(listed, content), fields: {} };
  if (!graphs.maxUpload) {
    job.show(alert("This server takes no files. Start it with --library FOLDER."));
  } else if (size > graphs.maxUpload) {
    job.show(alert(`That is over the limit of ${fileSize(graphs.maxUpload)} (TKGQA_MAX_UPLOAD_BYTES).`));
  } else if (graphs.all.length) {
    askWhere(job);
  } else {
    send({ ...job, name: freeName(files[0].name) });
  }
}

function freeName(file) {
  const words = file.replace(/(\.[^.]*)?(\.gz)?$/i, "").match(/[\p{L}\p{N}]+/gu) ?? ["data"];
  const stem = [...words.join("-")].slice(0, LONGEST_NAME).join("").replace(/-$/, "");
  for (let count = 1; ; count++) {
    const name = count > 1 ? `${stem}-${count}` : stem;
    if (!graphs.all.some(({ id }) => id.toLowerCase() === name.toLowerCase())) return name;
  }
}

function askWhere(job) {
  const isNewer = graphs.writable && job.files.some(({ name }) => graphs.sources.includes(name));
  const name = html("input", { value: job.name ?? freeName(job.files[0].name), required: true, autofocus: !isNewer });
  const form = html(
    "form",
    { class: "controls" },
    labelled("Name of a new graph", name),
    html("button", { class: !isNewer && "primary" }, "Make a new graph"),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send({ ...job, name: name.value.trim() });
  });
  const compare = button(["Compare with ", isolated(graphs.model)], () => send({ ...job, name: graphs.model }), {
    class: isNewer && "primary",
    autofocus: isNewer,
  });
  const about = html("span", { class: "quiet" }, "You see what would change before anything does.");
  job.show(graphs.writable && html("p", { class: "actions" }, compare, about), form);
}

/** A graph that exists is changed only after its preview has been `confirmed`. */
async function send(job, confirmed = false) {
  const meter = waiting("Sending…");
  job.show(meter, html("p", { class: "actions" }, button("Cancel", closeSheet)));
  try {
    await graphs.list(job.signal);
    const isPreview = !confirmed && graphs.all.some(({ id }) => id === job.name);
    const fields = { ...job.fields, dry_run: isPreview, yes: confirmed };
    const result = await putGraph(job.name, job.files, fields, job.signal, meter.report);
    if (isPreview) return preview(job, result);
    await onChange(job.name);
    if (result.created) return job.signal.aborted || showSchema(result.warnings, onChange);
    const done = button("Done", closeSheet, { class: "primary", autofocus: true });
    const text = `Synced: ${changeCounts(result)}. This is version ${result.version}.`;
    job.show(html("p", {}, text), warningsView(result.warnings), html("p", { class: "actions" }, done));
  } catch (error) {
    failed(job, error.message);
  }
}

function preview(job, result) {
  const { changes, deletes, replaces, warnings } = result;
  const total = result.added + result.corrected + result.removed;
  const replaced = replaces.map((name) => `This takes the place of ${name}.`);
  job.show(
    html("p", { class: "lead" }, "In ", isolated(job.name), ` this would give: ${changeCounts(result)}.`),
    deletes && alert(deletes),
    warningsView([...replaced, ...warnings]),
    total > changes.length && html("p", { class: "caveat" }, `The first ${changes.length} changes are listed.`),
    changes.length > 0 && table("Changes", CHANGES, changes, FIRST_CHANGES),
    html(
      "p",
      { class: "actions" },
      button("Sync", () => send(job, true), { class: "primary", autofocus: !deletes }),
      button("Make a new graph instead", () => askWhere({ ...job, name: undefined })),
      button("Cancel", closeSheet),
    ),
  );
}

/** A message that asks for a flag comes with the control that gives it. */
function failed(job, message) {
  const asked = READINGS.filter(([field, flag]) => message.includes(flag) || field in job.fields);
  const control = ([field, , title, options]) => {
    const set = (value) => (value ? (job.fields[field] = value) : delete job.fields[field]);
    return labelled(title, choice({ "": "Not said", ...options }, job.fields[field] ?? "", set));
  };
  job.show(
    alert(message),
    html("div", { class: "controls" }, asked.map(control)),
    html(
      "p",
      { class: "actions" },
      button("Try again", () => send(job), { class: "primary" }),
      button("Choose other files", () => byId("files").click()),
      button("Change the name", () => askWhere(job)),
    ),
  );
}

function alert(message) {
  return html("p", { class: "problem", role: "alert", dir: "auto" }, message);
}
