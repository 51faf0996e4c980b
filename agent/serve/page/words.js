/** Numbers, facts and windows as English. */

const WHOLE = new Intl.NumberFormat("en");
const SHORT = new Intl.NumberFormat("en", {
  maximumFractionDigits: 2,
  maximumSignificantDigits: 3,
  roundingPriority: "morePrecision",
});
const TESTS = { "starts-in": "starting", "ends-in": "ending" };

export function number(value) {
  return (Number.isInteger(value) ? WHOLE : SHORT).format(value);
}

export function fileSize(bytes) {
  return bytes < 2 ** 20
    ? `${number(Math.ceil(bytes / 1024))} KB`
    : `${number(Math.ceil((10 * bytes) / 2 ** 20) / 10)} MB`;
}

export function changeCounts(counts) {
  const kinds = ["added", "corrected", "removed"].filter((kind) => counts[kind]);
  return kinds.map((kind) => `${number(counts[kind])} ${kind}`).join(", ") || "no change to any row";
}

export function counted(count, one, many = `${one}s`) {
  return `${number(count)} ${count === 1 ? one : many}`;
}

/** @returns {"event" | "interval" | "ongoing" | "unknown-end" | "unknown-start" | "undated"} */
export function timing({ start, end, ongoing }) {
  if (ongoing) return "ongoing";
  if (start === null) return end === null ? "undated" : "unknown-start";
  if (end === null) return "unknown-end";
  return start === end ? "event" : "interval";
}

export function factPeriod(fact) {
  const { start, end } = fact;
  return {
    event: start,
    interval: `${start} to ${end}`,
    ongoing: start === null ? "start unknown, ongoing" : `since ${start}, ongoing`,
    "unknown-end": `from ${start}, end unknown`,
    "unknown-start": `until ${end}, start unknown`,
    undated: "undated",
  }[timing(fact)];
}

export function windowWords({ test, start, end }) {
  if (test === "before") return `before ${end}`;
  if (test === "after") return `after ${start}`;
  return [TESTS[test], range(start, end)].filter(Boolean).join(" ");
}

function range(start, end) {
  if (start === null) return end === null ? "at any time" : `up to ${end}`;
  if (end === null) return `from ${start} on`;
  return start === end ? `in ${start}` : `from ${start} to ${end}`;
}
