/** The scale of a timeline, with ticks at round times from seconds to millennia. */

import { DAY, calendar, monthStart, spellings } from "./time.js";

const MONTH = 30.436875 * DAY;
const MOST_TICKS = 8;
const MARGIN = 0.1;
const LEAST_PERIODS = 5;
const SECOND_STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count, 60 * count]),
  ...[1, 2, 3, 6, 12].map((count) => 3600 * count),
  ...[1, 2, 4, 7, 14].map((count) => DAY * count),
].sort((a, b) => a - b);

/**
 * @param {{lo: number, hi: number}[]} periods All that must be in view; at least one.
 * @returns {{at: (second: number) => number, ticks: {at: number, label: string}[], day: string | null}}
 *   Positions run from 0 to 1. `day` is the date of ticks that give only a time of day.
 */
export function axis(periods, margin = MARGIN) {
  const first = periods.reduce((least, { lo }) => Math.min(least, lo), Infinity);
  const last = periods.reduce((most, { hi }) => Math.max(most, hi), -Infinity);
  const finest = periods.reduce((least, { lo, hi }) => Math.min(least, hi - lo), Infinity);
  const span = Math.max((last - first) / (1 - 2 * margin), LEAST_PERIODS * finest);
  const left = (first + last - span) / 2;
  const at = (second) => (second - left) / span;

  // Ticks keep off the edges, where a label would be cut.
  const [from, to] = [left + 0.8 * margin * span, left + (1 - 0.8 * margin) * span];
  const step = SECOND_STEPS.find((seconds) => span / seconds <= MOST_TICKS);
  const ticks = step ? clockTicks(from, to, step) : calendarTicks(from, to, monthStep(span));
  return {
    at,
    ticks: ticks.map(({ second, label }) => ({ at: at(second), label })),
    day: step < DAY ? spellings(ticks[0].second).day : null,
  };
}

function monthStep(span) {
  const least = span / MONTH / MOST_TICKS;
  const power = 10 ** Math.max(0, Math.floor(Math.log10(least / 12)));
  return [1, 2, 3, 6, ...[1, 2, 5, 10].map((count) => 12 * count * power)].find((step) => step >= least);
}

function multiples(from, to, step) {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, at) => (first + at) * step);
}

function clockTicks(from, to, step) {
  return multiples(from, to, step).map((second) => {
    const { day, clock } = spellings(second);
    return { second, label: second % DAY === 0 ? day : clock.slice(0, step < 60 ? 8 : 5) };
  });
}

function calendarTicks(from, to, step) {
  const monthOf = (second) => {
    const { year, month } = calendar(second);
    return 12 * year + month - 1;
  };
  return multiples(monthOf(from) + 1, monthOf(to), step)
    .map(monthStart)
    .map((second) => ({ second, label: spellings(second)[step < 12 ? "month" : "year"] }));
}
