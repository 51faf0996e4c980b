"""Questions with their shape, which is derived from whatever form of query they come with."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from agent.evaluation.questions import Question
from agent.routes.predict.queries import FORMS, TYPES
from agent.understanding.shapes.subgraph import Subgraph
from indices.encoder import Encoder
from indices.errors import InputError
from indices.progress import Progress
from indices.storage.arrays import Array
from retriever.plan.parser import parse
from retriever.plan.shapes import SHAPES, shape_of
from retriever.sexpr.plans import to_plan
from retriever.sexpr.text import read_form
from retriever.sparql.shapes import shape_of_query
from training.aqua.lessons import Lesson

SHAPE_OF_TYPE = dict(zip(("1p", "2p", "2i", "pi", "ip"), SHAPES, strict=True))
OTHER_TYPES = tuple(type for type in TYPES if type not in SHAPE_OF_TYPE)


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    shape: int
    states: Array
    graph: Subgraph
    lesson: Lesson | None = None


def stated_shape(question: Question) -> str | None:
    if question.type in FORMS:
        return SHAPE_OF_TYPE.get(question.type or "")
    plan, sexpr, sparql = (question.extra.get(name) for name in ("plan", "sexpr", "sparql"))
    with suppress(InputError):
        if isinstance(plan, str):
            return shape_of(parse(plan))
        if isinstance(sexpr, str):
            return shape_of(to_plan(read_form(sexpr)))
        if isinstance(sparql, str):
            return shape_of_query(sparql)
    return None


def without_graph(questions: Sequence[Question], encoder: Encoder, progress: Progress) -> list[Example]:
    nothing, examples = Subgraph.empty(encoder.dimension), []
    for at, question in enumerate(questions):
        progress("Reading questions", at + 1, len(questions))
        if shape := stated_shape(question):
            states = encoder.states(question.question)[0].astype("float16")
            examples.append(Example(question.question, SHAPES.index(shape), states, nothing))
    if questions and not examples:
        raise InputError("No question has a `sexpr`, `sparql`, `plan` or `type` of one of the five shapes.")
    return examples
