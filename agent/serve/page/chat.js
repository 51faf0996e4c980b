/** The question box and the turns of the conversation. One question is under way at a time. */

import { answerView, hintOf } from "./answer.js";
import { ask } from "./api.js";
import { Conversation } from "./conversation.js";
import { byId, html, isolated, problem, prose, waiting } from "./dom.js";
import { graphs } from "./graphs.js";
import { marked } from "./teaching.js";

const [turns, field, stop] = ["turns", "question", "stop"].map(byId);

let model;
let conversation = new Conversation();
let listeners;
/** @type {AbortController | null} */
let running = null;

/** `onAsk` is awaited before a question is sent, and `onAnswer` is called when the data may have changed. */
export function connectChat(given) {
  listeners = given;
  byId("composer").addEventListener("submit", (event) => {
    event.preventDefault();
    const question = field.value.trim();
    if (!question || running) return;
    field.value = "";
    say(question);
  });
  stop.addEventListener("click", (event) => {
    // Stop takes the place of Ask, and so gets the second half of a double click.
    if (event.detail < 2) running?.abort();
  });
  field.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing) running?.abort();
  });
}

/** Goes over to the conversation of the graph that is chosen. */
export function resume() {
  if (model === graphs.model) return;
  if (model !== undefined) clear();
  model = graphs.model;
  conversation = new Conversation(model);
  const shown = conversation.turns.map((turn) => {
    const element = turnView(turn.request.question, turn.picked);
    element.append(answered(turn, element));
    return element;
  });
  turns.prepend(...shown);
  turns.lastChild?.scrollIntoView();
}

function clear() {
  running?.abort();
  setRunning(null);
  turns.replaceChildren();
}

export function restart() {
  clear();
  conversation.forget();
  conversation = new Conversation(model);
  announce("New conversation.");
}

export function say(question) {
  return send(question, () => conversation.message(question));
}

/** `make` gives the request, once it is known which graph is asked. */
async function send(question, make, picked) {
  if (running) return;
  const controller = new AbortController();
  const steps = html("ol", { class: "steps quiet", "aria-label": "Progress" });
  const progress = html("div", {}, steps, waiting("Working…"));
  const onStep = (step) => steps.append(html("li", {}, prose(step)));
  const element = turnView(question, picked);
  element.append(progress);
  turns.append(element);
  keepFocus(element);
  element.scrollIntoView();
  setRunning(controller);
  announce("Working…");

  await listeners.onAsk();
  const [request, asOf, version] = [make(), byId("as-of").value.trim() || undefined, graphs.knownAt];
  const { outcome, failure } = await ask(
    { ...request, model, as_of: asOf, known_at: version },
    controller.signal,
    onStep,
  )
    .then((outcome) => ({ outcome: asShown(outcome) }))
    .catch((error) => ({ failure: controller.signal.aborted ? "Stopped." : error.message }));
  if (running !== controller) return;

  if (document.activeElement === stop) keepFocus(element);
  setRunning(null);
  if (outcome) {
    const context = [asOf && `as of ${outcome.as_of ?? asOf}`, version && `version ${version}`]
      .filter(Boolean)
      .join(", ");
    const turn = { request, picked, outcome, context: outcome.intent === "why" ? "" : context };
    conversation.record(turn);
    progress.replaceWith(answered(turn, element));
    listeners.onAnswer();
  } else {
    progress.replaceWith(failed(question, picked, failure, element, () => send(question, make, picked)));
  }
  announce(outcome?.answer.text ?? failure);
  element.scrollIntoView();
}

/** "Why?" is about the answer as it was shown, of which the server was sent only a little. */
function asShown(outcome) {
  const {
    intent,
    history,
    pick,
    answer: { question, text },
  } = outcome;
  const { last } = conversation;
  return intent === "why" && last
    ? { ...last, intent, history, pick, answer: { ...last.answer, question, text } }
    : outcome;
}

function turnView(question, picked) {
  const choice = picked && [" ", isolated(picked.name), ...(hintOf(picked) ? [": ", isolated(hintOf(picked))] : [])];
  const heading = html("h2", {}, isolated(question), choice && html("span", { class: "quiet" }, choice));
  return html("article", { class: "turn", tabindex: -1 }, heading);
}

function answered({ request, outcome, context }, element) {
  const { question } = request;
  element.querySelector("bdi").replaceWith(isolated(marked(question, outcome.answer.unplaced)));
  if (context) element.firstChild.append(" ", html("span", { class: "confidence" }, context));
  const onChoose = (picked) =>
    send(outcome.history.at(-1), () => conversation.choice(request, outcome, picked.id), picked);
  return answerView(outcome, question, model, { onAsk: say, onChoose, onTaught: listeners.onAnswer });
}

function failed(question, picked, message, element, again) {
  if (!picked && !field.value) field.value = question;
  return problem(message, () => {
    if (running) return;
    if (field.value === question) field.value = "";
    element.remove();
    again();
  });
}

/** On a touch screen, focus in the question box would cover the answer with the keyboard. */
function keepFocus(turn) {
  (matchMedia("(pointer: coarse)").matches ? turn : field).focus({ preventScroll: true });
}

function setRunning(controller) {
  running = controller;
  stop.hidden = !controller;
  byId("ask").hidden = Boolean(controller);
}

function announce(text) {
  byId("announcer").textContent = text;
}
