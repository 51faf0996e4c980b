"""The reasons not to answer: words that nothing explains, and names that may mean several things."""

from __future__ import annotations

from collections.abc import Sequence

from agent.routes.planner.search import Reading
from agent.routes.planner.workspace import Workspace
from agent.understanding.choices import date_readings, term_choice
from agent.understanding.clause import Argument
from agent.understanding.decision import Choice
from agent.understanding.idle import follows_a_title
from indices.text import fold
from retriever.linking.tokens import first_of, mask_of, union
from retriever.plan import nodes as n
from retriever.plan.walk import replaced, walk

_NOTICEABLE_COST = 1.0
_CLOSE_CALL = 0.35
_CLOSE_CALL_WITH_A_TITLE = 2.0
_MOST_CHOICES = 10


def unlinked(space: Workspace) -> int:
    """The words to blame where the search finds no reading at all."""
    left = space.linked.leftovers.factors(union(name.mask for name in space.names), ())
    tokens = space.question.tokens
    return mask_of(
        at for at, factor in left.items() if tokens[at].content and factor.score < -_NOTICEABLE_COST
    )


def _matters(space: Workspace, plan: n.Plan, old: n.Plan, new: n.Plan) -> bool:
    return set(space.session.answers(replaced(plan, old, new))) != set(space.session.answers(plan))


def date_choices(space: Workspace, reading: Reading) -> list[Choice]:
    """The two readings of a date such as 03/04/2020, if their answers differ."""
    question = space.question
    for at, time in enumerate(question.times):
        if time.alternative and _matters(space, reading.plan, time.times, time.alternative):
            return date_readings(space.knowledge, question, at)
    return []


def choices(space: Workspace, readings: Sequence[Reading]) -> list[Choice]:
    """What a name of the best reading may mean, where the question does not tell and the answer differs."""
    best = readings[0]
    for name in (own for argument in best.names for own in _single_names(space, argument)):
        if name.kind != "name" or not name.mask:
            continue
        rivals = [other for other in space.names if other.mask == name.mask and other.ids != name.ids]
        close = [name.ids[0], *(other.ids[0] for other in rivals if _is_close(space, readings, name, other))]
        if len(close) > 1:
            return [term_choice(space.knowledge, space.session, term) for term in close[:_MOST_CHOICES]]
    return []


def _single_names(space: Workspace, argument: Argument) -> list[Argument]:
    """Both of a pair, as in "who left first, Ada or Bo?"."""
    if argument.kind != "pair":
        return [argument]
    members = list(walk(argument.terms))
    return [name for name in space.names if name.terms in members and not name.mask & ~argument.mask]


def _is_close(space: Workspace, readings: Sequence[Reading], name: Argument, other: Argument) -> bool:
    best, terms = readings[0], space.knowledge.graph.terms
    if not _matters(space, best.plan, name.terms, other.terms):
        return False
    used = {role for role in name.roles if role // 2 in best.clause.relations}
    if fold(terms.name(name.ids[0])) == fold(terms.name(other.ids[0])):
        spelled = ("same spelling" in argument.factors[0].signals for argument in (name, other))
        return next(spelled) == next(spelled) and (not used or not used.isdisjoint(other.roles))
    swapped = replaced(best.plan, name.terms, other.terms)
    # A title may be all that tells "Mr Lind" from "Ms Lind", and the planner cannot read it.
    titled = follows_a_title(space.question.text, space.question.tokens[first_of(name.mask)])
    least = best.score - (_CLOSE_CALL_WITH_A_TITLE if titled else _CLOSE_CALL)
    return any(r.plan == swapped and r.size and r.score > least for r in readings)
