/** One answer, of any status. docs/commands.md describes its fields. */

import { button, folded, html, isolated, named, prose } from "./dom.js";
import { downloads } from "./downloads.js";
import { evidenceView, nearbyView } from "./facts.js";
import { paged, questionList } from "./lists.js";
import { predictionsView } from "./predictions.js";
import { resultView } from "./result.js";
import { rememberView, waysOn } from "./teaching.js";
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
/** An answer with less confidence is marked as unsure. */
const SURE = 0.9;

function isSuggestion(answer) {
  return answer.route === null && answer.answers.length > 0;
}

/** The answer's text, less the parts that the page lays out itself. */
function headline({ answer, intent, total }) {
  const rows = total ?? answer.table?.rows.length;
  const isCut = answer.notes.some((note) => note.includes("TKGQA_MAX_ROWS"));
  // The sentence would only repeat the table.
  if (intent !== "why" && answer.table && answer.plan && rows > FEW_ANSWERS) {
    return `${isCut ? "The first " : ""}${counted(rows, "row")}.`;
  }
  if (answer.status === "no_facts" && answer.reading !== null)
    return answer.text.startsWith("The graph has no facts")
      ? "The graph has no facts for this."
      : answer.text.split(" The nearest that")[0];
  if (answer.status === "ambiguous" || answer.choices.length > 0 || isSuggestion(answer))
    return answer.text.split("\n")[0];
  const notes = answer.notes.length ? answer.text.lastIndexOf(` Note: ${answer.notes.join("; ")}`) : -1;
  return notes < 0 ? answer.text : answer.text.slice(0, notes);
}

/** `question` is as it was typed. The actions are `onAsk`, `onChoose` and `onTaught`. */
export function answerView(outcome, question, model, { onAsk, onChoose, onTaught }) {
  const { answer, total } = outcome;
  const text = headline(outcome);
  const lead = html("p", { class: text.length > LONG_TEXT ? "lead long" : "lead" }, prose(text));
  if (isSuggestion(answer) && !answer.table) {
    return html("div", { class: "answer" }, lead, questionList(answer.answers, onAsk));
  }

  const isUnsure = ["answered", "no_facts"].includes(answer.status) && answer.confidence < SURE;
  const status = [STATUSES[answer.status], isUnsure && "Unsure: check how it was read"].filter(Boolean).join(" · ");
  const known = answer.answers.filter((_, at) => !answer.predicted[at]);
  const cut = total && `Since the page was reloaded, it holds only the first of the ${counted(total, "row")}.`;
  // An image is handed on alone, so it says what was computed, which may be less than was asked.
  const title = answer.reading ?? answer.question;
  return html(
    "div",
    { class: isUnsure ? "answer unsure" : "answer", "data-status": answer.status },
    html(
      "div",
      { class: "verdict" },
      status !== "" && html("p", { class: "status" }, status),
      lead,
      answer.reading !== null && reading(answer),
      answer.steps.length > 0 && steps(answer.steps),
      answer.notes.map((note) => html("p", { class: "caveat" }, "Note: ", prose(note))),
      cut && html("p", { class: "caveat" }, cut),
      answer.choices.length > 0 && choices(answer.choices, onChoose),
      !answer.table && !total && known.length > FEW_ANSWERS && allAnswers(known),
      outcome.intent !== "why" && rememberView(outcome, onTaught),
    ),
    answer.status === "not_understood" && waysOn(answer, question, onAsk),
    answer.table?.rows.length > 0 && resultView(answer, title, !total),
    answer.evidence.length > 0 && evidenceView(answer, title, downloads(outcome, model, "evidence", "Evidence")),
    answer.predictions.length > 0 && predictionsView(answer),
    answer.nearby.length > 0 && nearbyView(answer),
    footer(outcome, model),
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
    return html(
      "li",
      {},
      button([`${at + 1}. `, isolated(choice.name), " ", hint], () => onChoose(choice)),
    );
  };
  const list = html("ol", { class: "offers choices", "aria-label": "Choices" });
  return [list, paged(list, offered, item, FIRST_CHOICES)];
}

function allAnswers(answers) {
  return folded(`All ${counted(answers.length, "answer")}`, () => {
    const list = html("ul", { class: "names", "aria-label": "Answers" });
    return [list, paged(list, answers, (name) => html("li", {}, named(name)), FIRST_ANSWERS)];
  });
}

function footer(outcome, model) {
  const { plan, sql, sparql, answers, table } = outcome.answer;
  const code = (title, text) => text !== null && folded(title, () => html("pre", {}, text));
  const parts = [
    code("Plan", plan),
    code("SQL", sql),
    code("SPARQL", sparql),
    (table?.rows ?? answers).length > 0 && downloads(outcome, model, "result", "Answers"),
  ];
  return parts.some(Boolean) && html("footer", {}, parts);
}
