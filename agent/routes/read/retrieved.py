"""What a search found, as plain data."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel

from agent.answering.wording import fact_period
from agent.routes.read.classifiers import AnswerType
from agent.routes.read.finder import Finder
from agent.routes.read.gathering import time_limits
from indices.time.value import Time
from retriever.execution.session import LocalSession
from retriever.groups.query import Found, Order, Query

_TIMES_LISTED = 10


class Group(BaseModel):
    """`facts` counts those that pass the filters. `times` has a few, from the end that is asked for."""

    subject: str
    relation: str
    object: str
    cosine: float
    facts: int
    times: list[str]


class SubQuestion(BaseModel):
    text: str
    names: list[str]
    limits: list[str]
    order: Order | None
    groups: list[Group]


class Retrieved(BaseModel):
    question: str
    complex: bool
    answer_type: AnswerType
    unplaced: list[str]
    sub_questions: list[SubQuestion]

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


def retrieve(
    finder: Finder, question: str, as_of: Time, session: LocalSession, k: int, plain: bool
) -> Retrieved:
    steps = finder.steps(finder.link(question, as_of), session)
    if plain:
        searches = [(question, Query(question), finder.search.plain(session, question, k))]
    else:
        gathered = finder.gather(steps, session, k)
        searches = [(steps.anchor.words, steps.anchor.query, gathered.anchors)] if steps.anchor else []
        searches.append((gathered.query.text, gathered.query, gathered.found))
    return Retrieved(
        question=question,
        complex=steps.anchor is not None,
        answer_type=steps.classes.wants,
        unplaced=list(steps.unplaced),
        sub_questions=[_sub_question(finder, session, *search) for search in searches],
    )


def _sub_question(
    finder: Finder, session: LocalSession, text: str, query: Query, found: Found
) -> SubQuestion:
    groups = []
    for hit in found.hits:
        facts = session.cite(hit.rows[:: -1 if query.order == "last" else 1][:_TIMES_LISTED])
        groups.append(
            Group(
                subject=facts[0].subject,
                relation=facts[0].relation,
                object=facts[0].object,
                cosine=round(hit.cosine, 3),
                facts=len(hit.rows),
                times=[fact_period(fact) for fact in facts],
            )
        )
    names = [finder.index.terms.name(min(name, key=name.__getitem__)) for name in query.names]
    return SubQuestion(
        text=text, names=names, limits=time_limits(query, session), order=query.order, groups=groups
    )
