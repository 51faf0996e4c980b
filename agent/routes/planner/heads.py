"""A head is what the question wants of a clause: names, a time, a number, yes or no, or a table."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Argument, Clause, Ranking
from agent.understanding.question import UNITS, unit_of
from agent.understanding.sorts import answers_with
from agent.understanding.weights import Factor
from indices.time.value import Precision
from retriever.linking.tokens import union

TIME_HEADS = ("when", "start", "end")

_PLAIN_CUES = (
    ("count", "count"),
    ("occurrences", "count"),
    ("occurrences", "times"),
    ("per thing", "each"),
    ("length per thing", "each"),
    ("sum", "sum"),
    ("average", "average"),
)
_UNIT_CUES = (("start", "begin"), ("end", "end"), ("duration", "length"))
_PERIOD_CUES = (("most period", "most"), ("fewest period", "fewest"))
_ASKED = {
    "who": "names",
    "whose": "names",
    "where": "names",
    "what": "names sum average duration count occurrences gap elapsed thing period",
    "how many": "names sum average duration count occurrences gap elapsed thing period",
    "when": "when start end names",
    "how long": "duration gap elapsed",
    "yes/no": "exists is",
}
"""The heads that each question word calls for, by their last word."""
_OTHER_SIGNALS_MAY_ADD = 2.0


class Head(NamedTuple):
    kind: str
    mask: int = 0
    wording: str = ""
    unit: Precision | None = None
    name: Argument | None = None


def _units(space: Workspace) -> Iterator[Head]:
    """The units in which a time or a length may be wanted, each as a head that has no kind yet."""
    question = space.question
    yield Head("", unit=space.linked.context.unit if question.form == "none" else None)
    timed = union(time.mask for time in question.times)
    for at, token in enumerate(question.tokens):
        if (unit := unit_of(token)) is not None and not (timed | space.linked.named) >> at & 1:
            place = "target" if at in question.targets else space.syntax.lead(1 << at)
            yield Head("", 1 << at, f"unit {place}|{token.word.endswith('s')}", unit)


def _worded(space: Workspace) -> Iterator[Head]:
    question = space.question

    def cued(head: Head, kind: str, cue_kind: str) -> Iterator[Head]:
        if cues := question.cues_of(cue_kind):
            mask = head.mask | union(cue.mask for cue in cues)
            yield Head(kind, mask, head.wording or cues[0].wording, head.unit)

    plain, counting = Head(""), Head("", union(cue.mask for cue in question.cues_of("times")))
    yield from (Head(kind) for kind in ("names", "exists", "count", "occurrences"))
    for kind, cue_kind in _PLAIN_CUES:
        yield from cued(counting if kind == "per thing" else plain, kind, cue_kind)
    for name, unit in UNITS.items():
        yield from cued(counting._replace(unit=unit), "per period", f"each {name}")
    for head in _units(space):
        yield from (head._replace(kind=kind) for kind in (*TIME_HEADS, "duration"))
        for kind, cue_kind in _UNIT_CUES + _PERIOD_CUES * bool(head.mask):
            yield from cued(head, kind, cue_kind)
        if question.asks_length:
            length = union(cue.mask for cue in question.cues_of("length", "age"))
            unit_wanted = Precision.YEAR if head.unit is None and question.cues_of("age") else head.unit
            yield Head(
                "gap",
                head.mask | length & ~union(t.mask for t, _ in space.linked.triggers),
                head.wording,
                unit_wanted,
            )
            yield from cued(head._replace(mask=head.mask | length), "elapsed", "ago")
            if question.cues_of("age"):
                yield Head("elapsed", head.mask, "age", unit_wanted)
    if question.form == "yes/no":
        yield from (Head("is", name.mask, name=name) for name in space.names)


def question_heads(space: Workspace) -> list[Head]:
    """The heads that the wording allows, less those that it makes far less likely than the best."""
    context, found = space.linked.context, list(dict.fromkeys(h for h in _worded(space) if not h.name))
    appeals = [
        asked(space, head).score
        + space.bag(f"head {head.kind}").score
        + space.linked.leftovers.weigh(head.mask, ())[0]
        for head in found
    ]
    least = max(appeals) - space.margin - _OTHER_SIGNALS_MAY_ADD
    kept = [
        head for head, appeal in zip(found, appeals, strict=True) if appeal >= least or head.kind == "names"
    ]
    kept += [head for head in _worded(space) if head.name] if space.question.form == "yes/no" else []
    return kept + [Head(context.head, unit=context.unit)] * (context.head not in ("", "is"))


def asked(space: Workspace, head: Head) -> Factor:
    form, kind = space.question.form, head.kind
    signals = [f"head {kind}|{form}", f"head {kind}|{head.wording}"]
    return space.factor(
        signals + ["head unasked"] * (form in _ASKED and kind.split()[-1] not in _ASKED[form].split())
    )


def suits(space: Workspace, clause: Clause, head: Head) -> bool:
    """Whether the head can finish the clause."""
    kind, is_open = head.kind, clause.focus is not None
    if head.mask & clause.mask or (space.graded and not space.graded & clause.mask):
        return False
    if clause.operators[-1] == "until" or kind == "gap":
        linked = not {"anchor", "until"}.isdisjoint(clause.operators)
        return kind == "gap" and linked and not isinstance(clause.selector, Ranking)
    if (
        kind in ("names", "count")
        and is_open
        and space.asked
        and not answers_with(space.knowledge, clause, space.asked)
    ):
        return False
    if space.event_words and not space.event_words.may_answer(clause, kind):
        return False
    if kind in ("exists", "names", "count"):
        return is_open or kind == "exists"
    if head.name:
        return is_open and bool(clause.selector and space.fit(head.name, clause.role))
    if clause.twin or clause.besides or isinstance(clause.selector, Ranking):
        return False
    if clause.is_listing or (clause.amount and kind not in ("sum", "average")):
        return False
    timing = space.knowledge.timings[clause.relation]
    if kind in TIME_HEADS and timing == "undated":
        # That the facts have no date is the answer. Barring this reading would leave only far-fetched ones.
        return not is_open and bool(clause.trigger and "own name" in clause.trigger.signals)
    if kind in ("start", "end", "duration"):
        return timing == "interval"
    if kind in ("sum", "average"):
        return space.knowledge.is_numeric(clause.relation)
    if kind in ("occurrences", "when", "elapsed"):
        return kind == "occurrences" or timing != "undated"
    if kind == "length per thing":
        return is_open and not clause.selector and timing == "interval" and space.question.asks_length
    return not clause.selector and (is_open if kind == "per thing" else timing != "undated")
