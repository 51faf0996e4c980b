/** The question box and the turns of the conversation. One question is under way at a time. */

import { answerView, hintOf } from "./answer.js";
import { ask } from "./api.js";
import { Conversation } from "./conversation.js";
import { byId, html, isolated, problem, prose } from "./dom.js";

const [turns, field, stop] = ["turns", "question", "stop"].map(byId);

let model;
let conversation = new Conversation();
/** @type {AbortController | null} */
let running = null;

export function connectChat() {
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

export function useGraph(name) {
  model = name;
}

export function restart() {
  running?.abort();
  setRunning(null);
  conversation = new Conversation();
  turns.replaceChildren();
  announce("New conversation.");
}

export function say(question) {
  return send(conversation.message(question));
}

async function send(request, picked) {
  if (running) return;
  const controller = new AbortController();
  const meter = html("progress", { "aria-label": "Working" });
  const steps = html("ol", { class: "steps quiet", "aria-label": "Progress" });
  const progress = html("div", {}, steps, html("p", { class: "waiting quiet" }, meter, "Working…"));
  const onStep = (step) => steps.append(html("li", {}, prose(step)));
  const turn = addTurn(request.question, picked, progress);
  setRunning(controller);
  announce("Working…");

  const asOf = byId("as-of").value.trim() || undefined;
  const { outcome, failure } = await ask({ ...request, model, as_of: asOf }, controller.signal, onStep)
    .then((outcome) => ({ outcome }))
    .catch((error) => ({ failure: controller.signal.aborted ? "Stopped." : error.message }));
  if (running !== controller) return;

  if (document.activeElement === stop) keepFocus(turn);
  setRunning(null);
  progress.replaceWith(outcome ? answered(request, outcome) : failed(request, picked, failure, turn));
  announce(outcome?.answer.text ?? failure);
  turn.scrollIntoView();
}

function addTurn(question, picked, progress) {
  const choice = picked && [" ", isolated(picked.name), ...(hintOf(picked) ? [": ", isolated(hintOf(picked))] : [])];
  const heading = html("h2", {}, isolated(question), choice && html("span", { class: "quiet" }, choice));
  const turn = html("article", { class: "turn", tabindex: -1 }, heading, progress);
  turns.append(turn);
  keepFocus(turn);
  turn.scrollIntoView();
  return turn;
}

function answered(request, outcome) {
  conversation.record(outcome);
  const onChoose = (picked) => send(conversation.choice(request, outcome, picked.id), picked);
  return answerView(outcome.answer, { onAsk: say, onChoose });
}

function failed(request, picked, message, turn) {
  if (!picked && !field.value) field.value = request.question;
  return problem(message, () => {
    if (running) return;
    if (field.value === request.question) field.value = "";
    turn.remove();
    if (picked) send(request, picked);
    else say(request.question);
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
