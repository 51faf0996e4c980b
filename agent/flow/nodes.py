"""The nodes of the agent graph. Each returns the fields of the state that it writes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from langgraph.runtime import Runtime

from agent.answering import declines
from agent.answering.answer import Answer
from agent.answering.results import from_result, is_supported
from agent.dialogue.messages import intent_of
from agent.dialogue.replies import explanation, suggestions
from agent.dialogue.turns import Dialogue, follow
from agent.flow.events import Routed
from agent.flow.state import Context, State
from agent.planner.decision import Choice

Update = dict[str, Any]

_EXAMPLES = 6
_REREAD = 4
_UNSUPPORTED = "I did not understand the question: the reading that I found rests on no fact in the graph."


def resolve(state: State, runtime: Runtime[Context]) -> Update:
    """Find the question that the message asks, picks a name for, or wants explained."""
    context, intent = runtime.context, intent_of(state["message"])
    dialogue = follow([*state["history"], state["message"]], state["picks"], partial(_choices, context))
    if intent == "examples" or not dialogue.questions:
        return {"intent": intent, "dialogue": dialogue}
    return {"intent": intent, "dialogue": dialogue, "recalled": _recall(context, dialogue)}


def classify(state: State, runtime: Runtime[Context]) -> Update:
    question = state["dialogue"].questions[-1]
    return {"classified": runtime.context.resources.planner.classify(question, runtime.context.as_of)}


def link(state: State, runtime: Runtime[Context]) -> Update:
    planner = runtime.context.resources.planner
    return {"linked": planner.link(state["classified"], state["recalled"], state["dialogue"].picks)}


def decompose(state: State, runtime: Runtime[Context]) -> Update:
    return {"readings": runtime.context.resources.planner.decompose(state["linked"], runtime.context.session)}


def route(state: State, runtime: Runtime[Context]) -> Update:
    """Only a question that was not understood goes to the model, never one whose result is empty."""
    resources = runtime.context.resources
    decision = resources.planner.decide(state["readings"], runtime.context.session)
    consult = decision.outcome == "not_understood" and resources.settings.llm_url is not None
    return {"decision": decision, "routed": Routed("plan", "model" if consult else "local")}


def plan(state: State, runtime: Runtime[Context]) -> Update:
    context, decision = runtime.context, state["decision"]
    if state["routed"].planner == "model":
        *history, question = state["dialogue"].questions
        decision = context.resources.model.plan(question, history, context.as_of, decision, context.session)
    if decision.plan is None:
        return {"decision": decision}
    result = context.session.run(decision.plan, context.resources.settings.max_evidence)
    return {"decision": decision, "result": result}


def verify(state: State) -> Update:
    chosen = state["decision"].plan
    return {"supported": chosen is None or is_supported(chosen, state["result"])}


def answer(state: State, runtime: Runtime[Context]) -> Update:
    context, message = runtime.context, state["message"]
    match state["intent"]:
        case "examples":
            return {"answer": suggestions(message, context.resources.planner.examples(_EXAMPLES))}
        case "why":
            return {"answer": explanation(message, _answer(state, context) if "decision" in state else None)}
        case "question":
            return {"answer": _answer(state, context)}


def _answer(state: State, context: Context) -> Answer:
    decision, dialogue = state["decision"], state["dialogue"]
    graph, names = context.resources.graph, context.resources.settings.max_names
    question = dialogue.questions[-1]
    if not state["supported"]:
        return declines.refused(question, _UNSUPPORTED)
    if decision.plan is not None:
        return from_result(
            question, decision.plan, state["result"], decision.confidence, context.session, names
        )
    if decision.outcome == "ambiguous":
        return declines.ambiguous(question, decision, dialogue.picks, graph, names)
    return declines.not_understood(question, decision, graph)


def _recall(context: Context, dialogue: Dialogue) -> object:
    planner = context.resources.planner
    return planner.recall(dialogue.questions[:-1], context.as_of, context.session, dialogue.picks)


def _choices(context: Context, dialogue: Dialogue) -> Sequence[Choice]:
    """Each earlier message may need this, so it looks back only a little: the cost stays linear."""
    planner = context.resources.planner
    dialogue = Dialogue(dialogue.questions[-_REREAD:], dialogue.picks)
    classified = planner.classify(dialogue.questions[-1], context.as_of)
    linked = planner.link(classified, _recall(context, dialogue), dialogue.picks)
    return planner.decide(planner.decompose(linked, context.session), context.session).choices
