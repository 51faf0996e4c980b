/** What the server needs to know of a conversation, since it keeps nothing itself. */

const MOST_HISTORY = 20;
const MOST_PICKS = 100;

/** @typedef {{question: string, history: string[], pick: string[]}} Request */

export class Conversation {
  #history = [];
  #picks = [];
  #last = null;

  /** @returns {Request} */
  message(question) {
    return { question, history: this.#history.slice(-MOST_HISTORY), pick: this.#picks };
  }

  /**
   * The request of an ambiguous answer again, with `id` in place of any other of its choices.
   * @returns {Request}
   */
  choice({ request, answer }, id) {
    const offered = new Set(answer.choices.map((choice) => choice.id));
    const kept = this.#picks.filter((pick) => !offered.has(pick));
    return { ...request, pick: [...kept, id].slice(-MOST_PICKS) };
  }

  /** Takes in an answered request, and gives the exchange that its choices belong to. */
  record(request, answer) {
    // A reply that settles nothing gets the same list again. In the history it would undo a later pick.
    if (answer.choices.length && this.#last && sameChoices(answer, this.#last.answer)) return this.#last;
    this.#history = [...request.history, request.question];
    this.#picks = request.pick;
    this.#last = { request, answer };
    return this.#last;
  }
}

function sameChoices(one, other) {
  const key = ({ question, choices }) => JSON.stringify([question, choices]);
  return key(one) === key(other);
}
