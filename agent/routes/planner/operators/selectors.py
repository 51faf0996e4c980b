"""Keeping part of a clause: the first, the longest, those with the most, those above a value."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal

from agent.routes.planner.beam import Beam
from agent.routes.planner.operators.patterns import blank
from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import ENDS, Clause, Ranking, Selector
from agent.understanding.cues import COMPARISONS, Cue
from retriever.lexicon.quantities import quantity_of
from retriever.lexicon.words import lemma
from retriever.linking.signals import ladder
from retriever.linking.tokens import first_of, last_of, union
from retriever.plan import nodes as n

_MOST_ROWS = 1000


def _measures(space: Workspace, clause: Clause) -> Iterator[n.Measure]:
    if clause.focus is not None and not (clause.is_listing or clause.amount):
        # An undated fact holds once, so everything that is tied to one name would have a count of 1.
        is_undated = space.knowledge.timings[clause.relation] == "undated"
        if is_undated and isinstance(clause.ends[1 - clause.focus], n.Term):
            return
        yield "count"
        yield "subjects" if clause.focus else "objects"
        if clause.focus == 0 and space.knowledge.is_numeric(clause.relation):
            yield "sum"


def _grades(space: Workspace, cue: Cue) -> bool:
    """Whether "most" or "least" grades the adjective after it, and so counts nothing."""
    tokens, knowledge = space.question.tokens, space.knowledge
    for token in tokens[cue.head + 1 :][: cue.wording in ("most", "least")]:
        measured = any(map(knowledge.is_numeric, knowledge.wordings.by_root.get(token.root, ())))
        return not token.word.endswith("s") and bool(measured or quantity_of(token.word))
    return False


def _passes_its_noun(space: Workspace, clause: Clause, cue: Cue) -> bool:
    """Whether the clause has gone on from the lamps of "the cheapest lamp" to other things."""
    after = 1 << last_of(cue.mask) + 1 + (cue.wording in ("most", "least"))
    arguments = (
        *(argument for _, argument in clause.arguments),
        *clause.parts,
        *clause.names[-1:] * (not clause.parts),
    )
    sorts = [
        clause.sort,
        *(argument.sort or (argument.source and argument.source.sort) for argument in arguments),
    ]
    nouns = (phrase.sort.noun for phrase in space.phrases if phrase.sort and phrase.mask & after)
    used = union(nouns) & clause.mask & ~(clause.trigger.mask if clause.trigger else 0)
    return bool(used) and not any(sort and sort.noun & used for sort in sorts)


def _measured(space: Workspace, clause: Clause, cue: Cue) -> bool:
    """Whether the clause's values may be what the cue compares: "lightest" compares no heights."""
    knowledge, relation, word = space.knowledge, clause.relation, space.question.tokens[cue.head].word
    quantity, quantities = quantity_of(word), knowledge.wordings.quantities
    if not knowledge.is_numeric(relation) or _passes_its_noun(space, clause, cue):
        return False
    if quantity is None or quantity in quantities[relation]:
        return quantity is None or cue.kind != "shortest"  # the fastest has the most speed
    if clause.trigger:
        return knowledge.wordings.may_measure(relation, quantity)
    worded = knowledge.wordings.by_opening.get(lemma(word), ())
    near = any(wording.relation == relation for wording in worded)
    return near and not quantities[relation] and not any(quantity in named for named in quantities)


def _selectors(space: Workspace, clause: Clause, cue: Cue, count: int) -> Iterator[Selector | Ranking]:
    timing = space.knowledge.timings[clause.relation]
    if cue.kind in ("most", "fewest"):
        most = cue.kind == "most"
        quantity = quantity_of(space.question.tokens[cue.head].word)
        if not (quantity or _grades(space, cue)):
            yield from (Ranking("top" if most else "bottom", m, count) for m in _measures(space, clause))
        if _measured(space, clause, cue):
            yield Selector("highest" if most else "lowest", count)
    elif cue.kind in ("longest", "shortest"):
        if _measured(space, clause, cue):
            yield Selector("highest" if cue.kind == "longest" else "lowest", count)
        elif timing == "interval" and not space.knowledge.is_numeric(clause.relation):
            yield Selector("longest" if cue.kind == "longest" else "shortest", count)
            if clause.focus is not None:
                yield Ranking("top" if cue.kind == "longest" else "bottom", "duration", count)
    elif timing != "undated":
        if cue.kind == "nth":
            yield from [Selector("nth", int(cue.value))] * bool(cue.value)
        else:
            yield Selector("first" if cue.kind == "first" else "last", count)


def _counts(space: Workspace, cue: Cue) -> Iterator[tuple[int, int, str]]:
    """How many to keep, with the tokens that say so."""
    yield 1, 0, "one"
    for number in space.question.cues_of("number"):
        if space.question.is_of_time(number):
            continue
        if space.syntax.apart(number.mask, cue.mask) or space.syntax.gap(number.mask, cue.mask) in "23":
            continue
        if cue.kind != "nth" and number.value == int(number.value) and 1 < number.value <= _MOST_ROWS:
            yield int(number.value), number.mask, space.syntax.gap(number.mask, cue.mask)


def _select_signals(
    space: Workspace, clause: Clause, cue: Cue, selector: Selector | Ranking, name: str
) -> list[str]:
    syntax, trigger, knowledge = space.syntax, clause.trigger, space.knowledge
    signals = [
        f"select {name}|{cue.wording}",
        f"select {name}|{knowledge.timings[clause.relation]}|{len(clause.arguments)}",
        f"select {syntax.side(cue.mask, clause.mask)}|{syntax.gap(cue.mask, clause.mask)}",
        f"select {cue.kind}|{clause.operators[0]}|{clause.operators[-1]}",
        *space.crossing(cue.mask, trigger.mask if trigger else clause.mask, "select"),
    ]
    for part in clause.parts:
        place = f"{syntax.side(cue.mask, part.mask)}|{syntax.gap(cue.mask, part.mask)}"
        signals.append(f"select past part {place}|{syntax.side(part.mask, clause.mask & ~part.mask)}")
    if trigger:
        signals.append(f"select trigger {trigger.form}|{syntax.gap(cue.mask, trigger.mask)}")
    if selector.kind in ("highest", "lowest"):
        word = space.question.tokens[cue.head].word
        signals += [f"extreme {signal}" for signal in knowledge.relations.word_signals(word, clause.relation)]
    if isinstance(selector, Ranking):
        if trigger:
            use, side = space.linked.uses[trigger.head], syntax.side(cue.mask, trigger.mask)
            signals.append(f"rank {trigger.form}|{use}|{side}|{clause.focus == trigger.side}")
        if noun := space.noun_after(cue.mask):
            signals += [f"counted {signal}" for signal in knowledge.roles.noun_signals(noun, clause.role ^ 1)]
    return signals


def select(space: Workspace, clauses: Sequence[Clause], width: int) -> list[Clause]:
    beam = Beam(space, width)
    cues = space.question.cues_of("first", "last", "nth", "longest", "shortest", "most", "fewest")
    counts = {cue: list(_counts(space, cue)) for cue in cues}
    for cue, clause in product(cues, clauses):
        if cue.mask & clause.mask or (clause.selector and not clause.carried) or clause.promise < space.floor:
            continue
        for count, counted, count_gap in counts[cue]:
            for selector in _selectors(space, clause, cue, count) if not counted & clause.mask else ():
                name = selector.kind if isinstance(selector, Selector) else f"rank {selector.measure}"
                signals = [*_select_signals(space, clause, cue, selector, name), f"select count {count_gap}"]
                factors = (space.factor(signals), space.bag(f"select {name}"))
                beam.offer(clause, "select", cue.mask | counted, factors, selector=selector)
    return beam.best()


def totalled(space: Workspace, clause: Clause) -> Clause:
    """Who "served longest" did so over all their stints. With a noun, "the longest term" is a single one."""
    selector, focus = clause.selector, clause.focus
    if not isinstance(selector, Selector) or selector.kind not in ("longest", "shortest") or focus is None:
        return clause
    cues = (cue for cue in space.question.cues_of(selector.kind) if cue.mask.bit_count() == 1)
    if not isinstance(clause.ends[1 - focus], n.Term) or any(space.noun_after(cue.mask) for cue in cues):
        return clause
    stints = clause._replace(selector=None).facts()
    if space.session.size(stints) == space.session.size(n.Ends(ENDS[focus], stints)):
        return clause
    end: Literal["top", "bottom"] = "top" if selector.kind == "longest" else "bottom"
    return clause._replace(selector=Ranking(end, "duration", selector.number))


def _compare_with_names(space: Workspace, beam: Beam, clauses: Sequence[Clause]) -> None:
    """Tests a value against that of something named: "a higher rent than Mill House"."""
    for than, cue in product(space.question.cues_of("than"), space.question.cues_of("most", "fewest")):
        for clause, name in product(clauses, space.names):
            mask = than.mask | cue.mask | name.mask
            if mask & clause.mask or not cue.mask < than.mask < name.mask:
                continue
            if space.knowledge.is_numeric(clause.relation) and 2 * clause.relation in name.roles:
                own = n.Extreme("last", blank(space, clause.relation).filled(name.terms).numbers())
                lasting = space.knowledge.timings[clause.relation] != "undated"
                test = (
                    ">" if cue.kind == "most" else "<",
                    n.Aggregate("average", own if lasting else own.facts),
                )
                factors = (*name.factors, space.factor(["compare name"]))
                beam.offer(clause, "compare", mask, factors, test=test, names=(*clause.names, name))


def compare(space: Workspace, clauses: Sequence[Clause], width: int) -> list[Clause]:
    """Tests a value, or how many facts each thing has, against a number."""
    beam = Beam(space, width)
    _compare_with_names(space, beam, clauses)
    for number in space.question.cues_of("number"):
        tests = [
            (COMPARISONS[cue.kind], cue.mask, cue.wording)
            for cue in space.question.cues_of(*COMPARISONS)
            if 0 < first_of(number.mask) - last_of(cue.mask) <= 2
            or 0 < first_of(cue.mask) - last_of(number.mask) <= 2
        ]
        for comparison, mask, wording in tests or [("=", 0, number.wording)]:
            mask |= number.mask
            for clause in clauses:
                if mask & clause.mask or clause.selector:
                    continue
                gap = space.syntax.gap(mask, clause.mask)
                if space.knowledge.is_numeric(clause.relation):
                    factor = space.factor(["compare value", f"compare value|{wording}", f"compare {gap}"])
                    beam.offer(
                        clause, "compare", mask, (factor,), test=(comparison, n.Constant(number.value))
                    )
                for measure in () if space.question.is_of_time(number) else _measures(space, clause):
                    factor = space.factor(
                        [
                            f"compare {measure}",
                            f"compare count|{wording}",
                            f"compare {gap}",
                            *ladder("compare count", number.value, (10, 50)),
                        ]
                    )
                    beam.offer(
                        clause,
                        "compare",
                        mask,
                        (factor,),
                        selector=Ranking(comparison, measure, number.value),
                    )
    return beam.best()
