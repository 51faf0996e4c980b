/** One answer, of any status. docs/commands.md describes its fields. */

import { chart } from "./chart.js";
import { answerRows, download, evidenceRows } from "./csv.js";
import { button, folded, html, isolated, prose } from "./dom.js";
import { evidenceView, nearbyView } from "./facts.js";
import { paged, questionList } from "./lists.js";
import { predictionsView } from "./predictions.js";
import { counted, number } from "./words.js";

const STATUSES = {
  no_facts: "No facts",
  not_understood: "Not understood",
  ambiguous: "Ambiguous",
  predicted: "Predicted",
};
const FEW_ANSWERS = 10;
const FIRST_ANSWERS = 100;
const FIRST_CHOICES = 20;
const LONG_TEXT = 160;

function isSuggestion(answer) {
  return answer.route === null && answer.answers.length > 0;
}

/** The answer's text, less the parts that the page lays out itself. */
function headline(answer) {
  if (answer.status === "no_facts" && answer.reading !== null) return "The graph has no facts for this.";
  if (answer.status === "ambiguous" || answer.choices.length > 0 || isSuggestion(answer)) return answer.text.split("\n")[0];
  const notes = answer.notes.length ? answer.text.lastIndexOf(` Note: ${answer.notes.join("; ")}`) : -1;
  return notes < 0 ? answer.text : answer.text.slice(0, notes);
}

/** @param {{onAsk: (question: string) => void, onChoose: (choice: object) => void}} actions */
export function answerView(answer, { onAsk, onChoose }) {
  const text = headline(answer);
  const lead = html("p", { class: text.length > LONG_TEXT ? "lead long" : "lead" }, prose(text));
  if (isSuggestion(answer)) return html("div", { class: "answer" }, lead, questionList(answer.answers, onAsk));

  const status = STATUSES[answer.status];
  const known = answer.answers.filter((_, at) => !answer.predicted[at]);
  return html(
    "div",
    { class: "answer", "data-status": answer.status },
    html(
      "div",
      { class: "verdict" },
      status && html("p", { class: "status" }, status),
      lead,
      answer.reading !== null && reading(answer),
      answer.steps.length > 0 && steps(answer.steps),
      answer.notes.map((note) => html("p", { class: "caveat" }, "Note: ", prose(note))),
      answer.choices.length > 0 && choices(answer.choices, onChoose),
      !answer.table && known.length > FEW_ANSWERS && allAnswers(known),
    ),
    answer.table?.rows.length > 0 && chart(answer.table),
    answer.evidence.length > 0 && evidenceView(answer),
    answer.predictions.length > 0 && predictionsView(answer),
    answer.nearby.length > 0 && nearbyView(answer),
    footer(answer),
  );
}

/** The confidence is rounded down, so that only certainty shows as 100%. */
function reading(answer) {
  const confidence = `${Math.floor(100 * answer.confidence + 1e-9)}% confidence`;
  return html(
    "p",
    { class: "reading" },
    html("span", { class: "quiet" }, "Read as "),
    prose(answer.reading),
    " ",
    html("span", { class: "confidence" }, confidence),
  );
}

/** The parts of a complex question, each with what it gave. */
function steps(taken) {
  const item = ({ reading, answers, total }) => {
    const names = answers.flatMap((name, at) => [at ? "; " : "", isolated(name)]);
    const more = total > answers.length && ` and ${number(total - answers.length)} more`;
    return html("li", {}, html("span", { class: "quiet" }, prose(reading), ": "), total ? names : "nothing", more);
  };
  return html("ol", { class: "steps", "aria-label": "Steps" }, taken.map(item));
}

/** An entity's id tells it from its namesakes. A reading's id is a query, and is not for show. */
export function hintOf({ id, hint }) {
  return hint || (id.startsWith("reading:") ? "" : id);
}

function choices(offered, onChoose) {
  const item = (choice, at) => {
    const hint = html("span", { class: "quiet" }, isolated(hintOf(choice)));
    return html("li", {}, button([`${at + 1}. `, isolated(choice.name), " ", hint], () => onChoose(choice)));
  };
  const list = html("ol", { class: "offers choices", "aria-label": "Choices" });
  return [list, paged(list, offered, item, FIRST_CHOICES)];
}

function allAnswers(answers) {
  return folded(`All ${counted(answers.length, "answer")}`, () => {
    const list = html("ul", { class: "names", "aria-label": "Answers" });
    return [list, paged(list, answers, (name) => html("li", {}, isolated(name)), FIRST_ANSWERS)];
  });
}

function footer(answer) {
  const code = (title, text) => text !== null && folded(title, () => html("pre", {}, text));
  const saver = (what, rows) =>
    button(`${what} CSV`, () => download(`${what.toLowerCase()}.csv`, rows()), {
      "aria-label": `Download ${what.toLowerCase()} CSV`,
    });
  const parts = [
    code("Plan", answer.plan),
    code("SPARQL", answer.sparql),
    answer.answers.length > 0 && saver("Answers", () => answerRows(answer)),
    answer.evidence.length > 0 && saver("Evidence", () => evidenceRows(answer.evidence)),
  ];
  return parts.some(Boolean) && html("footer", {}, parts);
}
