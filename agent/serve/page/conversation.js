/** What the server needs to know of a conversation, since it keeps nothing itself. */

const MOST_PICKS = 100;
const MOST_ANSWERS = 50;

/** @typedef {{question: string, history: string[], pick: string[], previous?: object}} Request */
/** @typedef {{answer: object, history: string[], pick: string[]}} Outcome The last line of a stream. */

export class Conversation {
  #history = [];
  #picks = [];
  #previous;

  /** @returns {Request} */
  message(question) {
    return { question, history: this.#history, pick: this.#picks, previous: this.#previous };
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

  /** @param {Outcome} outcome */
  record({ answer, history, pick }) {
    this.#history = history;
    this.#picks = pick.slice(-MOST_PICKS);
    // The reply to "Why?" or "Help" is nothing that a follow-up refers to.
    if (answer.question === history.at(-1)) this.#previous = brief(answer);
  }
}

function brief({ question, status, text, confidence, plan, sql, sparql, choices, answers }) {
  return { question, status, text, confidence, plan, sql, sparql, choices, answers: answers.slice(0, MOST_ANSWERS) };
}
