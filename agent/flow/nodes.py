"""The nodes of the agent graph. Each returns the fields of the state that it writes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from langgraph.runtime import Runtime

from agent.answering import declines
from agent.answering.answer import Answer
from agent.answering.results import from_result, is_supported, with_note
from agent.dialogue.messages import intent_of
from agent.dialogue.replies import explanation, suggestions
from agent.dialogue.turns import Dialogue, follow
from agent.flow.events import Routed
from agent.flow.state import Context, State
from agent.routes.planner.shapes import reranked
from agent.understanding.decision import Choice, Decision
from agent.verification.shapes import flagged
from retriever.execution.caveats import UnusableColumnError
from retriever.local import local

Update = dict[str, Any]

_EXAMPLES = 6
_REREAD = 4
_SURELY_A_SUMMARY = 0.8
_CAN_PREDICT = "likely answers can be predicted with the route predict"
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
    context = runtime.context
    if "plan" not in context.routes:
        return {"readings": None}
    return {"readings": _readings(state, context)}


def next_route(state: State, context: Context) -> str | None:
    """An empty result is an answer: only `predict` may follow it."""
    tried = state.get("tried", ())
    left = [name for name in context.routes if name not in state.get("taken", ())]
    if any(found.status == "no_facts" for found in tried):
        left = [name for name in left if name == "predict"]
    return left[0] if left and (not tried or tried[-1].status in ("not_understood", "no_facts")) else None


def route(state: State, runtime: Runtime[Context]) -> Update:
    """Only a question that was not understood goes to the model, never one whose result is empty."""
    context = runtime.context
    if (name := next_route(state, context)) == "read":
        return {"routed": Routed("read", "model")}
    if name == "predict":
        return {"routed": Routed("predict", "local")}
    if _is_for_the_reader(state, context):
        return {"decision": Decision("not_understood", 0.0), "routed": Routed("plan", "local")}
    if name == "sparql":
        return {"routed": Routed("sparql", "model")}
    decision = context.resources.planner.decide(state["readings"], context.session)
    consult = decision.outcome == "not_understood" and context.resources.settings.llm_url is not None
    return {"decision": decision, "routed": Routed("plan", "model" if consult else "local")}


def plan(state: State, runtime: Runtime[Context]) -> Update:
    context, decision = runtime.context, state["decision"]
    if state["routed"].planner == "model":
        *history, question = state["dialogue"].questions
        decision = context.resources.model.plan(question, history, context.as_of, decision, context.session)
    if decision.plan is None:
        return {"decision": decision}
    try:
        result = context.session.run(decision.plan, context.resources.settings.max_evidence)
    except UnusableColumnError as error:
        return {"decision": Decision("not_understood", decision.confidence, refusal=str(error))}
    return {"decision": decision, "result": result}


def sparql(state: State, runtime: Runtime[Context]) -> Update:
    context = runtime.context
    queries = context.resources.queries
    return {"draft": queries.answer(state["linked"], state["dialogue"], context.session, context.stop)}


def read(state: State, runtime: Runtime[Context]) -> Update:
    """If `predict` is listed too, the reasoner is shown its candidates beside the facts."""
    context, dialogue = runtime.context, state["dialogue"]
    update = {"prediction": _predicted(state, context)} if "predict" in context.routes else {}
    draft = context.resources.reader.read(
        state["linked"],
        dialogue.questions[:-1],
        dialogue.picks,
        local(context.session),
        update.get("prediction"),
    )
    return {"draft": draft, **update}


def predict(state: State, runtime: Runtime[Context]) -> Update:
    return {"draft": state.get("prediction") or _predicted(state, runtime.context)}


def verify(state: State, runtime: Runtime[Context]) -> Update:
    context, name = runtime.context, next_route(state, runtime.context)
    if state["routed"].route == "plan":
        found = _planned(state, context)
    elif not isinstance(found := state["draft"], Answer):
        found = context.resources.reader.verify(state["draft"], context.as_of, local(context.session))
    if state["routed"].planner == "model" and (shapes := context.resources.shapes):
        found = flagged(found, shapes)
    return {"tried": (*state.get("tried", ()), found), "taken": (*state.get("taken", ()), name)}


def answer(state: State, runtime: Runtime[Context]) -> Update:
    context, message = runtime.context, state["message"]
    match state["intent"]:
        case "examples":
            return {"answer": suggestions(message, context.resources.planner.examples(_EXAMPLES))}
        case "why":
            return {"answer": explanation(message, _best(state["tried"]) if "tried" in state else None)}
        case "question":
            found = _best(state["tried"])
            if (
                found.status == "no_facts"
                and "predict" not in context.routes
                and context.resources.can_predict
            ):
                found = with_note(found, _CAN_PREDICT)
            return {"answer": found}


def _is_for_the_reader(state: State, context: Context) -> bool:
    """No plan or query gives a summary, so whatever is found for one answers another question."""
    if "read" not in context.routes or "read" in state.get("taken", ()):
        return False
    finder, dialogue = context.resources.finder, state["dialogue"]
    classes = finder.steps(
        state["linked"], local(context.session), dialogue.questions[:-1], dialogue.picks
    ).classes
    return classes.wants == "summary" and classes.certainty > _SURELY_A_SUMMARY


def _best(tried: Sequence[Answer]) -> Answer:
    """If no route understood, one that can name the words at fault says most."""
    if tried[-1].status != "not_understood":
        return tried[-1]
    empty = [found for found in tried if found.status == "no_facts"]
    return [*empty, *(found for found in tried if found.unplaced), tried[-1]][0]


def _readings(state: State, context: Context) -> Any:
    readings = context.resources.planner.decompose(state["linked"], context.session)
    if not (shapes := context.resources.shapes) or not shapes.weight:
        return readings
    chances = shapes.chances(readings.space.question.text)
    return readings._replace(ranked=reranked(readings.ranked, chances, shapes.weight))


def _predicted(state: State, context: Context) -> Answer:
    """A plan that an earlier route ran is run again softly, not read anew."""
    planner, earlier = context.resources.planner, state.get("decision")

    def decide() -> Decision:
        return earlier or planner.decide(state["readings"] or _readings(state, context), context.session)

    dialogue = state["dialogue"]
    planner_first = earlier is not None or len(dialogue.questions) > 1
    return context.resources.predictor.answer(
        state["linked"].question, decide, dialogue.picks, local(context.session), planner_first
    )


def _planned(state: State, context: Context) -> Answer:
    decision, dialogue = state["decision"], state["dialogue"]
    graph, names = context.resources.graph, context.resources.settings.max_names
    question = dialogue.questions[-1]
    if decision.plan is not None:
        if not is_supported(decision.plan, state["result"]):
            return declines.refused(question, _UNSUPPORTED)
        return from_result(
            question, decision.plan, state["result"], decision.confidence, context.session, names
        )
    if decision.refusal:
        return declines.refused(question, decision.refusal)
    if decision.outcome == "ambiguous":
        return declines.ambiguous(question, decision, dialogue.picks, graph, names)
    declined = declines.not_understood(question, decision, graph)
    # A column that is still text may be why a time or a number found no place.
    tables = context.resources.index.tables if any(map(str.isdigit, "".join(decision.unplaced))) else ()
    unread = next((own.ambiguity for table in tables for own in table.encodings if own.ambiguity), None)
    return declined.model_copy(update={"text": f"{declined.text} {unread}"}) if unread else declined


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
