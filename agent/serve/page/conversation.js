/** A graph's conversation: what the server needs to know of it, and the turns to show again after a reload. */

import { keep, recall } from "./store.js";

const MOST_PICKS = 100;
const MOST_ANSWERS = 50;
const MOST_TURNS = 50;
const LONGEST_KEPT = 500_000;
const ROWS_KEPT = 200;

/** @typedef {{question: string, history: string[], pick: string[], previous?: object}} Request */
/** @typedef {{answer: object, history: string[], pick: string[], intent: string}} Outcome A stream's last line. */
/** @typedef {{request: Request, picked?: object, outcome: Outcome, context: string}} Turn */

export class Conversation {
  #name;
  #history = [];
  #picks = [];
  /** @type {Outcome | undefined} That of the last question about the data. */
  last;
  /** @type {Turn[]} */
  turns;

  constructor(model) {
    this.#name = `conversation ${model}`;
    this.turns = recall(this.#name) ?? [];
    this.turns.forEach(({ outcome }) => this.#follow(outcome));
  }

  /** @returns {Request} */
  message(question) {
    return { question, history: this.#history, pick: this.#picks, previous: this.last && brief(this.last.answer) };
  }

  /**
   * The question of an answer with choices again, with `id` in place of any other of them.
   * @returns {Request}
   */
  choice(request, { answer, history }, id) {
    const offered = new Set(answer.choices.map((choice) => choice.id));
    const pick = [...this.#picks.filter((own) => !offered.has(own)), id].slice(-MOST_PICKS);
    return { question: history.at(-1), history: history.slice(0, -1), pick, previous: request.previous };
  }

  /** @param {Turn} turn */
  record({ request: { question, previous }, outcome, ...rest }) {
    this.#follow(outcome);
    const request = { question, previous: outcome.answer.choices.length ? previous : undefined };
    this.turns = [...this.turns, { request, outcome: storable(outcome), ...rest }].slice(-MOST_TURNS);
    while (!keep(this.#name, this.turns) && this.turns.length) this.turns.shift();
  }

  forget() {
    keep(this.#name, null);
  }

  #follow(outcome) {
    this.#history = outcome.history;
    this.#picks = outcome.pick.slice(-MOST_PICKS);
    // The reply to "Why?" or "Help" is nothing that a follow-up refers to.
    if (outcome.answer.question === outcome.history.at(-1)) this.last = outcome;
  }
}

function brief(answer) {
  const { question, status, text, reading, confidence, plan, sql, sparql, choices, evidence_total } = answer;
  const cut = { answers: answer.answers.slice(0, MOST_ANSWERS), predictions: answer.predictions.slice(0, 1) };
  return { question, status, text, reading, confidence, plan, sql, sparql, choices, evidence_total, ...cut };
}

/** Storage is small, so a large result keeps its first rows, and `total` says how many it had. */
function storable(outcome) {
  const { answers, answer_ids: ids, table } = outcome.answer;
  const total = (table?.rows ?? answers).length;
  if (total <= ROWS_KEPT || JSON.stringify(outcome).length <= LONGEST_KEPT) return outcome;
  const first = (items) => items.slice(0, ROWS_KEPT);
  const cut = {
    answers: first(answers),
    answer_ids: first(ids),
    table: table && { ...table, rows: first(table.rows) },
  };
  return { ...outcome, total, answer: { ...outcome.answer, ...cut } };
}
