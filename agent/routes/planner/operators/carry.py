"""Going on from the question before: "and in 2010?", "what about Ada?", "and the treasurer?"."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any

from agent.routes.planner.beam import Beam
from agent.routes.planner.operators.patterns import blank
from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Argument, Clause, Sort, with_end
from agent.understanding.weights import Factor


def carry(space: Workspace, width: int) -> list[Clause]:
    """The last reading as it was, with one name or its relation replaced, or with an end opened."""
    before = space.linked.context.clause
    if before is None:
        return []
    beam = Beam(space, width)
    question = space.question
    names = tuple(name._replace(mask=0) for name in before.names)
    seed = before._replace(
        mask=0, factors=(), steps=0.0, operators=(), trigger=None, arguments=(), names=names, parts=()
    )
    seed = seed._replace(sort=before.sort and before.sort._replace(noun=0))
    content = min(sum(token.content for token in question.tokens), 6)

    def offer(
        how: str, clause: Clause, mask: int, *more: str, factors: Sequence[Factor] = (), **changes: Any
    ) -> None:
        factor = space.factor([f"carry {how}|{question.form}", f"carry {how}|{content}", *more])
        beam.offer(clause, "carry", mask, (factor, space.bag("carry"), *factors), **changes)

    offer("same", seed, 0)
    for end in (0, 1) if before.focus is None else ():
        offer("opened", seed, 0, f"carry opened {end}", ends=with_end(seed.ends, end, None), focus=end)
    if before.focus is not None:
        offer("others", seed._replace(window=None, anchor=None, selector=None), 0)
    for new in space.linked.arguments:
        for old in names if new.kind != "pronoun" else ():
            if old.sort or new.sort:
                if old.sort and new.sort and (moved := _of_another_sort(space, seed, old.sort, new)):
                    kept = tuple(new if name is old else name for name in names)
                    offer("name", moved, new.mask, "carry same roles True", names=kept, factors=new.factors)
            elif old.terms != new.terms and (fit := space.fit(new, _role_of(before, old))):
                kept = tuple(new if name is old else name for name in names)
                same = (
                    f"carry same roles {max(new.roles, key=new.roles.__getitem__, default=-1) in old.roles}"
                )
                swapped = seed.swapped(old.terms, new.terms)
                offer("name", swapped, new.mask, same, names=kept, factors=(*new.factors, fit))
    # With a pronoun, the question says for itself whom the other relation is about.
    for trigger, spoken in () if space.pronouns else space.linked.triggers:
        for end, name in before.arguments if trigger.relation != before.relation else ():
            for slot in (0, 1):
                if fit := space.fit(name, 2 * trigger.relation + slot):
                    other = blank(space, trigger.relation)._replace(
                        ends=with_end((None, None), slot, name.terms),
                        focus=1 - slot,
                        aspect=trigger.aspect,
                        names=(name._replace(mask=0),),
                        relations=(trigger.relation,),
                    )
                    if space.knowledge.timings[trigger.relation] != "undated":
                        other = other._replace(window=before.window, selector=before.selector)
                    how = f"carry relation {slot == end}|{trigger.form}|{slot == trigger.side}"
                    offer("relation", other, trigger.mask, how, factors=(spoken, fit), trigger=trigger)
    return beam.best()


def others(space: Workspace, clauses: Sequence[Clause], width: int) -> list[Clause]:
    """Leaves out what the conversation has already named: "who else?"."""
    beam = Beam(space, width)
    cues = [cue for cue in space.question.cues_of("else") if space.linked.context.referents]
    for cue, clause in product(cues, clauses):
        for referent in space.linked.context.referents if clause.focus is not None else ():
            fits = any(clause.role in space.knowledge.entities.roles(term) for term in referent.ids)
            if fits and not cue.mask & clause.mask and referent.terms not in clause.ends:
                factor = space.factor([f"else {referent.source == 'answer'}|{min(referent.age, 1)}"])
                beam.offer(clause, "else", cue.mask, (factor,), without=(*clause.without, referent.terms))
    return beam.best()


def _of_another_sort(space: Workspace, clause: Clause, old: Sort, new: Argument) -> Clause | None:
    """The clause about the members of another class, if those of the old one are written into it."""
    assert new.sort
    sort = new.sort._replace(tests=new.sort.tests or old.tests)
    moved = clause.swapped(old.terms(), sort.terms())
    if moved == clause or not any(role // 2 in clause.relations for role in new.roles):
        return None
    return moved._replace(sort=sort) if clause.sort and clause.sort.of == old.of else moved


def _role_of(clause: Clause, name: Argument) -> int:
    for end in (0, 1):
        if clause.ends[end] == name.terms:
            return 2 * clause.relation + end
    used = [role for role in name.roles if role // 2 in clause.relations] or list(name.roles)
    return max(used, key=name.roles.__getitem__, default=clause.role)
