"""Clauses about the members of a class: all of them, or those of which something else holds."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from agent.routes.planner.beam import Beam
from agent.routes.planner.operators.patterns import blank
from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Clause
from retriever.plan import nodes as n


def listings(space: Workspace, width: int) -> list[Clause]:
    """A noun phrase by itself: "how many Danish authors are there?"."""
    beam = Beam(space, width)
    for phrase in space.phrases:
        assert phrase.sort
        relation, named = phrase.sort.of.relation, n.Term(phrase.sort.of.ref)
        beam.offer(
            blank(space, relation),
            "start",
            phrase.mask,
            (*phrase.factors, space.factor(["has role"])),
            ends=(None, named),
            focus=0,
            within=phrase.sort.tests,
            sort=phrase.sort,
            arguments=((1, phrase),),
            names=(phrase,),
            relations=(relation,),
        )
    return beam.best()


def restrict(space: Workspace, clauses: Sequence[Clause], width: int) -> list[Clause]:
    """Keeps the members of a noun phrase that is asked for or stands beside the clause."""
    beam = Beam(space, width)
    for phrase, clause in product(space.phrases, clauses):
        sort = phrase.sort
        if not sort or clause.focus is None or clause.sort or clause.selector or phrase.mask & clause.mask:
            continue
        beside = space.syntax.gap(phrase.mask, clause.mask) in ("none", "touching", "0")
        if not (beside or sort.noun & space.targets) or clause.role not in phrase.roles:
            continue
        if clause.relation == sort.of.relation and clause.operators == ("bare",):
            continue
        if share := space.knowledge.classes.share(sort.of.term, clause.role):
            beam.offer(
                clause,
                "narrow",
                phrase.mask,
                (*phrase.factors, space.factor(["has role"])),
                within=(*clause.within, *(sort.tests if share == 1 else (phrase.terms,))),
                sort=sort,
                names=(*clause.names, phrase),
            )
    return beam.best()
