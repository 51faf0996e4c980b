"""The nodes of the agent graph. Each returns the fields of the state that it writes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from langgraph.runtime import Runtime

from agent.answering import declines
from agent.answering.answer import Answer
from agent.answering.offers import is_offer, picked_query
from agent.answering.results import with_note, without_notes
from agent.answering.steps import steps_of
from agent.dialogue.messages import intent_of
from agent.dialogue.previous import MOST_ANSWERS
from agent.dialogue.replies import explanation, suggestions
from agent.dialogue.turns import Dialogue, follow
from agent.flow import routing
from agent.flow.state import Context, State
from agent.querying import run_query
from agent.routes.protocol import Attempt, Route
from agent.understanding import question as questions
from agent.understanding.choices import term_choice
from agent.understanding.decision import Choice
from agent.understanding.leaning import refers_back
from agent.understanding.picks import DATE_ORDERS
from agent.understanding.splitting import sub_questions
from agent.understanding.taught import language_of
from agent.understanding.turn import Links, Previous, Turn
from agent.verification.shapes import flagged
from indices.errors import InputError
from retriever.execution.caveats import UnusableColumnError
from retriever.graph import TimeLimitError
from retriever.linking.tokens import mask_of
from retriever.plan.nodes import Term
from retriever.plan.parser import parse
from retriever.plan.walk import walk

Update = dict[str, Any]

_EXAMPLES = 6
_REREAD = 4
_CAN_PREDICT = "likely answers can be predicted with the route predict"


def resolve(state: State, runtime: Runtime[Context]) -> Update:
    """Find the question that the message asks, picks a name or a reading for, or wants explained."""
    choices_of = partial(_choices, runtime.context, state["previous"], state["picks"])
    taught, as_of = runtime.context.routes.resources.taught, runtime.context.as_of
    messages = [taught.rewritten(message, as_of).text for message in (*state["history"], state["message"])]
    dialogue = follow(messages, state["picks"], choices_of)
    # The pick of a reading is of no use after its question.
    asked = dialogue.questions[-1] if dialogue.questions else ""
    picks = tuple(pick for pick in dialogue.picks if not is_offer(pick) or picked_query(asked, [pick]))
    return {"intent": intent_of(state["message"]), "dialogue": replace(dialogue, picks=picks)}


def classify(state: State, runtime: Runtime[Context]) -> Update:
    """The question's words, times and operator cues, and the kind of answer that it wants."""
    return {"question": _classified(runtime.context, state["dialogue"])}


def link(state: State, runtime: Runtime[Context]) -> Update:
    """The terms, relations and cells that its words may name."""
    links = _links(runtime.context, state["question"], state["dialogue"], state["previous"])
    _ = links.cells if runtime.context.routes.resources.has_tables else links.linked
    return {"links": links}


def decompose(state: State, runtime: Runtime[Context]) -> Update:
    """The part of the question that gives a time by naming another fact. A model is held to it."""
    context, question, links = runtime.context, state["question"], state["links"]
    parts = None
    if {"model", "chat", "sparql"} & set(context.itinerary.legs):
        parts = sub_questions(question, _name_masks(context, question, links))
    return {
        "turn": replace(_turn(context, question, links, state["dialogue"], state["previous"]), parts=parts)
    }


def route(state: State, runtime: Runtime[Context]) -> Update:
    """A reading that the user picked, now or for good, needs no route."""
    context, turn, attempts = runtime.context, state["turn"], state.get("attempts", ())
    query = picked_query(turn.text, state["dialogue"].picks)
    resources = context.routes.resources
    found = run_query(query.text, query.language, resources, context.as_of, context.stop) if query else None
    if found := found or _confirmed(context, turn) or _outdated(context, turn):
        picked = Attempt(answer=found.model_copy(update={"question": turn.text}))
        return {"leg": None, "attempts": (("plan", picked),)}
    return {"leg": routing.next_leg(turn, attempts, context), "draft": None}


def propose(state: State, runtime: Runtime[Context]) -> Update:
    """Runs under the name of each route."""
    turn = state["turn"]
    try:
        return {"draft": _route(state, runtime).propose(turn, state["draft"], state.get("attempts", ()))}
    except UnusableColumnError as error:
        return {"draft": Attempt(answer=declines.refused(turn.text, str(error)))}


def tools(state: State, runtime: Runtime[Context]) -> Update:
    from agent.tools.calling import call_tool

    context, draft = runtime.context, state["draft"]
    assert draft is not None
    toolbox = context.routes.toolbox(context.as_of, context.stop, state["turn"])
    outputs = tuple(call_tool(toolbox, call) for call in draft.calls)
    return {"draft": replace(draft, calls=(), outputs=outputs)}


def verify(state: State, runtime: Runtime[Context]) -> Update:
    draft, attempts, leg = state["draft"], state.get("attempts", ()), state["leg"]
    assert draft is not None and leg is not None
    draft = _route(state, runtime).verify(state["turn"], draft, attempts)
    if not isinstance(draft, Attempt):
        return {"draft": draft}
    if leg not in ("plan", "predict") and (shapes := runtime.context.routes.resources.shapes):
        draft = replace(draft, answer=flagged(draft.answer, shapes))
    attempts = (*attempts, (leg, draft))
    return {
        "draft": draft,
        "attempts": attempts,
        "leg": routing.next_leg(state["turn"], attempts, runtime.context),
    }


def answer(state: State, runtime: Runtime[Context]) -> Update:
    context, message = runtime.context, state["message"]
    if state["intent"] == "changes":
        # Polars is slow to import.
        from agent.dialogue.changes import last_update

        resources = context.routes.resources
        return {"answer": last_update(message, resources.index, resources.settings.max_rows)}
    if state["intent"] == "examples":
        return {"answer": suggestions(message, context.routes.planner.examples(_EXAMPLES))}
    found = _with_steps(routing.best(state["attempts"]), context) if "attempts" in state else None
    if state["intent"] == "why" or found is None:
        return {"answer": explanation(message, found)}
    if found.status == "no_facts" and "predict" not in context.itinerary.legs and context.routes.can_predict:
        found = with_note(found, _CAN_PREDICT)
    if any(map(str.isdigit, "".join(found.unplaced))) and context.routes.resources.has_tables:
        found = declines.with_ambiguous_column(found, context.routes.resources.index.tables)
    taught = context.routes.resources.taught.rewritten(message, context.as_of).notes
    for note in (*taught, *_namesakes_meant(context, found, state["dialogue"])):
        found = with_note(found, note)
    return {"answer": found}


def _namesakes_meant(context: Context, found: Answer, dialogue: Dialogue) -> Iterator[str]:
    """The reading has only the name, and the pick may have been made long before."""
    resources, picks = context.routes.resources, _name_picks(dialogue)
    if not (picks and found.plan and resources.has_own_facts):
        return
    terms = resources.graph.terms
    used = {node.ref for node in walk(parse(found.plan, 200)) if isinstance(node, Term)}
    for term in (term for pick in picks for term in terms.find(pick)):
        if terms.ref(term) in used and len(terms.find(terms.name(term))) > 1:
            meant = term_choice(resources.knowledge, context.session, term)
            yield f"{meant.name} is the one that you picked ({meant.hint or meant.id})"


def _confirmed(context: Context, turn: Turn) -> Answer | None:
    """A query that no longer fits the index gives way to a new reading of its question."""
    resources = context.routes.resources
    if (query := resources.taught.confirmed(turn.text, context.as_of)) is None:
        return None
    try:
        found = run_query(query, language_of(query), resources, context.as_of, context.stop)
    except TimeLimitError:
        raise
    except InputError:
        return None
    return with_note(found, "this reading of the question was taught")


def _outdated(context: Context, turn: Turn) -> Answer | None:
    """A follow-up reads its history anew, and so might refer to an answer that the user never saw."""
    shown = turn.previous
    if not (shown and shown.query and turn.history[-1:] == (shown.question,) and refers_back(turn.question)):
        return None
    if language_of(shown.query) != "plan":
        return None
    try:
        now = run_query(shown.query, "plan", context.routes.resources, context.as_of, context.stop)
    except InputError:
        return None
    if set(shown.answers) == set(now.answers[:MOST_ANSWERS]):
        return None
    return declines.refused(
        turn.text,
        f"With this data and date, the last question's answer is another: {without_notes(now)} "
        "Ask in full, so that it is clear what you mean.",
    )


def _route(state: State, runtime: Runtime[Context]) -> Route:
    assert state["leg"] is not None
    return runtime.context.routes.route(state["leg"], runtime.context.itinerary)


def _with_steps(found: Answer, context: Context) -> Answer:
    """On an endpoint, each step would be further requests."""
    if found.plan is None or found.predictions or context.routes.resources.index.endpoint:
        return found
    return found.model_copy(update={"steps": steps_of(parse(found.plan, 200), context.session)})


def _name_picks(dialogue: Dialogue) -> tuple[str, ...]:
    return tuple(pick for pick in dialogue.picks if not is_offer(pick))


def _classified(context: Context, dialogue: Dialogue) -> questions.Question:
    resources, text = context.routes.resources, dialogue.questions[-1]
    day_first = next((DATE_ORDERS[pick] for pick in reversed(dialogue.picks) if pick in DATE_ORDERS), None)
    if resources.has_tables:
        return questions.classify_alone(text, context.as_of, resources.index.timezone, day_first)
    return questions.classify(resources.knowledge, text, context.as_of, day_first)


def _links(
    context: Context, question: questions.Question, dialogue: Dialogue, previous: Previous | None = None
) -> Links:
    resources, picks, session = context.routes.resources, _name_picks(dialogue), context.session
    history, shown = dialogue.questions[:-1], previous.query if previous else None
    recall = partial(context.routes.planner.recall, history, context.as_of, session, picks, shown)
    return Links(question, picks, session, lambda: resources.knowledge, recall, lambda: resources.cells)


def _turn(
    context: Context,
    question: questions.Question,
    links: Links,
    dialogue: Dialogue,
    previous: Previous | None,
) -> Turn:
    history, picks = dialogue.questions[:-1], _name_picks(dialogue)
    return Turn(question, links, None, history, picks, previous, context.session, context.stop)


def _name_masks(context: Context, question: questions.Question, links: Links) -> list[int]:
    if not context.routes.resources.has_tables:
        return [name.mask for name in links.hints.names]
    spans = sorted({(cell.start, cell.end) for cell in links.cells if cell.score == 1})
    return [
        mask_of(at for at, token in enumerate(question.tokens) if start <= token.start < end)
        for start, end in spans
    ]


def _choices(
    context: Context, previous: Previous | None, picks: tuple[str, ...], dialogue: Dialogue
) -> Sequence[Choice]:
    """What was offered for a dialogue's last question: as it was shown, or else as the local planner would.

    Each earlier message may need this, so it looks back only a little: the cost stays linear.
    """
    if previous and previous.question == dialogue.questions[-1] and dialogue.picks == picks:
        return previous.choices
    if picked_query(dialogue.questions[-1], dialogue.picks):
        return ()
    dialogue = Dialogue(dialogue.questions[-_REREAD:], dialogue.picks)
    question = _classified(context, dialogue)
    turn = _turn(context, question, _links(context, question, dialogue), dialogue, None)
    choices = context.routes.planner.choices(turn)
    # A model may have shown other readings under the same numbers.
    is_unsure = "model" in context.itinerary.legs and any(is_offer(choice.id) for choice in choices)
    return (
        () if is_unsure and not (previous and all(own.name in previous.text for own in choices)) else choices
    )
