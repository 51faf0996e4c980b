"""A question to learn from, and which of its readings count as right."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agent.evaluation.metrics import mark
from agent.evaluation.questions import Question
from indices.time.value import Time
from retriever.graph import Graph, Session
from retriever.plan import nodes as n
from retriever.plan.walk import walk

RIGHT, UNJUDGED, WRONG = 1, 0, -1
_LEAST_F1 = 0.6
_LEAST_LIKENESS = 0.4
_AS_LIKE = 0.08


@dataclass(frozen=True)
class Example:
    """With neither answers nor a plan, the question is one that the graph cannot speak to."""

    index: Path
    question: str
    history: tuple[str, ...]
    as_of: Time
    answers: tuple[str, ...] = ()
    plan: n.Plan | None = None


def vocabulary(graph: Graph, plan: n.Plan) -> tuple[set[int], set[int]]:
    """The terms and relations that a plan names."""
    terms: set[int] = set()
    relations: set[int] = set()
    for node in walk(plan):
        if isinstance(node, n.Term | n.OfType):
            terms.update(graph.terms.find(node.ref if isinstance(node, n.Term) else node.type))
        if isinstance(node, n.OfType):
            relations.update(r for r, profile in enumerate(graph.profile.relations) if profile.typing)
        elif isinstance(node, n.Match):
            relations.update(r for ref in node.relations if (r := graph.relations.find(ref)) is not None)
    return terms, relations


def _parts(graph: Graph, plan: n.Plan) -> set[object]:
    terms, relations = vocabulary(graph, plan)
    parts: set[object] = {*(("term", term) for term in terms), *(("relation", r) for r in relations)}
    for node in walk(plan):
        if isinstance(node, n.Date):
            parts.add(node)
        elif isinstance(node, n.Match) and not node.either:
            ends = enumerate((node.subject, node.object))
            parts.update((node.relations, at, end) for at, end in ends if isinstance(end, n.Term))
        elif not isinstance(node, n.Term | n.Match | n.Constant):
            settings = (getattr(node, name, None) for name in ("kind", "test", "part", "operator", "measure"))
            parts.add((type(node), *settings))
    return parts


def score(graph: Graph, session: Session, example: Example, plan: n.Plan) -> float:
    """The F1 of a plan's answers."""
    answers = session.answers(plan)
    gold = session.answers(example.plan) if example.plan else example.answers
    if set(answers) == set(gold):
        return 1.0
    if example.plan or not gold or not answers or len(answers) > 20 * len(gold):
        return 0.0
    ids = answers
    if isinstance(plan, n.Terms) and set(gold).isdisjoint(answers):
        answers = ids = [graph.terms.key(term) for term in session.term_ids(plan).tolist()]
    return mark(Question(0, example.question, tuple(gold)), answers, ids)["f1"]


def is_right(graph: Graph, session: Session, example: Example, plan: n.Plan) -> bool:
    return bool(example.plan or example.answers) and score(graph, session, example, plan) >= _LEAST_F1


def labels(graph: Graph, session: Session, example: Example, plans: Sequence[n.Plan]) -> list[int]:
    scores = [score(graph, session, example, plan) for plan in plans]
    if example.plan is None:
        best = max([*scores, _LEAST_F1])
        return [RIGHT if found == best else UNJUDGED if found >= _LEAST_F1 else WRONG for found in scores]
    if example.history:
        return _follow_up_labels(graph, example.plan, plans, scores)
    # Many readings give "no", a small number or nothing by chance: those must also use the plan's words.
    by_chance = isinstance(example.plan, n.Truth | n.Number) or not session.size(example.plan)
    gold, words = _parts(graph, example.plan), vocabulary(graph, example.plan)
    likeness = [
        _likeness(_parts(graph, plan), gold)
        if found and (not by_chance or vocabulary(graph, plan) == words)
        else 0.0
        for plan, found in zip(plans, scores, strict=True)
    ]
    best = max([*likeness, 0.7 if by_chance else _LEAST_LIKENESS])
    return [
        RIGHT if like > best - _AS_LIKE else UNJUDGED if like > 0.5 and not by_chance else WRONG
        for like in likeness
    ]


def _likeness(parts: set[object], gold: set[object]) -> float:
    return len(parts & gold) / len(parts | gold)


def _follow_up_labels(
    graph: Graph, gold: n.Plan, plans: Sequence[n.Plan], scores: Sequence[float]
) -> list[int]:
    """A reading names an earlier answer that the gold plan derives again, so the simplest is right."""
    relations, parts = vocabulary(graph, gold)[1], _parts(graph, gold)
    merits = []
    for plan, found in zip(plans, scores, strict=True):
        used = vocabulary(graph, plan)[1]
        merits.append(
            _likeness(_parts(graph, plan), parts) - len(used) if found and used <= relations else None
        )
    best = max((merit for merit in merits if merit is not None), default=0)
    return [WRONG if merit is None else RIGHT if merit > best - _AS_LIKE else UNJUDGED for merit in merits]
