/**
 * Times as seconds from 1970, in the proleptic Gregorian calendar with a year 0.
 * This mirrors indices/time/value.py: a time names its whole period.
 */

export const DAY = 86_400;
const CYCLE = 146_097 * DAY;
const COARSE = /^([+-]?\d+)(X{1,2})$/;
const QUARTER = /^([+-]?\d+)-Q([1-4])$/;
const ISO = /^([+-]?\d+)(?:-(\d\d)(?:-(\d\d)(?:T(\d\d(?::\d\d){0,2}))?)?)?$/;

/** The calendar repeats every 400 years, which brings any year within the reach of `Date`. */
export function monthStart(months) {
  const cycles = Math.floor(months / 4800);
  return Date.UTC(2000, months - 4800 * cycles) / 1000 + (cycles - 5) * CYCLE;
}

export function calendar(seconds) {
  const cycles = Math.floor(seconds / CYCLE);
  const date = new Date((seconds - cycles * CYCLE) * 1000);
  return {
    year: date.getUTCFullYear() + 400 * cycles,
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    clock: date.toISOString().slice(11, 19),
  };
}

function months(first, count) {
  return { lo: monthStart(first), hi: monthStart(first + count) };
}

/** @returns {{lo: number, hi: number} | null} The period's first second, and the first one after it. */
export function period(text) {
  const coarse = COARSE.exec(text);
  if (coarse) {
    const size = 12 * 10 ** coarse[2].length;
    return months(coarse[1] * size, size);
  }
  const quarter = QUARTER.exec(text);
  if (quarter) return months(12 * quarter[1] + 3 * (quarter[2] - 1), 3);

  const [, year, month, day, clock] = ISO.exec(text) ?? [];
  if (!year) return null;
  if (!month) return months(12 * year, 12);
  const first = 12 * year + (month - 1);
  if (!day) return months(first, 1);
  const parts = clock ? clock.split(":") : [];
  const sizes = [DAY, 3600, 60, 1];
  const lo = [day - 1, ...parts].reduce((sum, part, at) => sum + part * sizes[at], monthStart(first));
  return { lo, hi: lo + sizes[parts.length] };
}

/** The ISO spellings of the year, month and day that hold a second, and its time of day. */
export function spellings(seconds) {
  const parts = calendar(seconds);
  const pad = (value, digits) => String(Math.abs(value)).padStart(digits, "0");
  const year = `${parts.year < 0 ? "-" : ""}${pad(parts.year, 4)}`;
  const month = `${year}-${pad(parts.month, 2)}`;
  return { year, month, day: `${month}-${pad(parts.day, 2)}`, clock: parts.clock };
}
