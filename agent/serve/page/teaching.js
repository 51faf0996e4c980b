/** What can be done about a question that was not understood, and keeping a reading that was picked. */

import { post } from "./api.js";
import { attempt, button, choice, emit, html, isolated, labelled } from "./dom.js";
import { graphs } from "./graphs.js";

const KINDS = { "": "A name, column or formula", wording: "Any other words" };
const SPECIAL = /[\\^$.*+?()[\]{}|/]/g;

let lists = 0;

/** The question, with a mark on each of the words. */
export function marked(question, words) {
  const spellings = words.filter(Boolean).toSorted((a, b) => b.length - a.length);
  if (!spellings.length) return question;
  const any = spellings.map((word) => word.replace(SPECIAL, "\\$&")).join("|");
  const parts = question.split(new RegExp(`(?<![\\p{L}\\p{N}])(${any})(?![\\p{L}\\p{N}])`, "iu"));
  return parts.map((part, at) => (at % 2 ? html("mark", { title: "Not understood" }, part) : part));
}

export function waysOn({ unplaced, nearest }, question, onAsk) {
  const [word] = unplaced;
  const swap = (name) => {
    const reworded = [marked(question, [word])].flat().map((part) => (typeof part === "string" ? part : name));
    return button(["Try ", isolated(name)], () => onAsk(reworded.join("")));
  };
  const canSwap = unplaced.length === 1 && marked(question, [word]).length === 3;
  return html(
    "section",
    { class: "ways" },
    html(
      "p",
      { class: "actions" },
      canSwap && nearest.slice(0, 3).map(swap),
      button("What can I ask?", () => onAsk("What can I ask?")),
      button("See what the data holds", () => emit("browse")),
    ),
    word && (graphs.writable ? lesson(word, nearest, () => onAsk(question)) : elsewhere()),
  );
}

function elsewhere() {
  return html(
    "p",
    { class: "caveat" },
    "Words can be taught with tkgqa teach, or here if the graph is in a --library.",
  );
}

function lesson(word, nearest, onTaught) {
  const { model } = graphs;
  const offers = html(
    "datalist",
    { id: `meanings-${++lists}` },
    nearest.map((name) => html("option", { value: name })),
  );
  const words = html("input", { value: word, required: true, dir: "auto" });
  const meaning = html("input", { required: true, dir: "auto", list: offers.id, autocomplete: "off" });
  const kind = choice(KINDS, "", () => {});
  const failure = html("p", { class: "problem", role: "alert", dir: "auto" });
  const form = html(
    "form",
    { class: "controls", "aria-label": "Teach" },
    labelled("The words", words),
    labelled("Mean", meaning),
    labelled("Which is", kind),
    html("button", {}, "Teach and ask again"),
    offers,
  );
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    failure.textContent = "";
    const body = { model, words: words.value, meaning: meaning.value, kind: kind.value || undefined };
    await post("teach", body).then(onTaught, (error) => (failure.textContent = error.message));
  });
  return [form, failure];
}

export function rememberView({ answer, history, pick }, onTaught) {
  const meaning = answer.plan ?? answer.sql;
  if (!graphs.writable || !meaning || !pick.some((id) => id.startsWith("reading:"))) return null;
  const lesson = {
    model: graphs.model,
    words: answer.question,
    meaning,
    kind: "question",
    follows: history.length > 1,
  };
  const remember = async () => {
    await post("teach", lesson);
    onTaught();
    return "Remembered. This question is now read this way.";
  };
  return html("p", { class: "actions" }, attempt("Remember this", remember));
}
