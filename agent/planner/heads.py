"""Finishing a clause: what the question wants of it. Names, a time, a number, yes or no, or a table."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from agent.planner.clause import ENDS, Argument, Clause, Ranking, with_end
from agent.planner.question import UNITS, unit_of
from agent.planner.weights import Factor, joined
from agent.planner.workspace import Workspace
from indices.time.value import Precision
from retriever.linking.signals import ladder
from retriever.linking.tokens import positions, union
from retriever.plan import nodes as n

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

    plain = Head("")
    yield from (Head(kind) for kind in ("names", "exists", "count", "occurrences"))
    for kind, cue_kind in _PLAIN_CUES:
        yield from cued(plain, kind, cue_kind)
    for name, unit in UNITS.items():
        yield from cued(Head("", unit=unit), "per period", f"each {name}")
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
        _asked(space, head).score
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


def _asked(space: Workspace, head: Head) -> Factor:
    form, kind = space.question.form, head.kind
    signals = [f"head {kind}|{form}", f"head {kind}|{head.wording}"]
    return space.factor(
        signals + ["head unasked"] * (form in _ASKED and kind.split()[-1] not in _ASKED[form].split())
    )


def suits(space: Workspace, clause: Clause, head: Head) -> bool:
    """Whether the head can finish the clause."""
    kind, is_open = head.kind, clause.focus is not None
    if head.mask & clause.mask:
        return False
    if clause.operators[-1] == "until" or kind == "gap":
        linked = not {"anchor", "until"}.isdisjoint(clause.operators)
        return kind == "gap" and linked and not isinstance(clause.selector, Ranking)
    if kind in ("exists", "names", "count"):
        return is_open or kind == "exists"
    if head.name:
        return is_open and bool(clause.selector and space.fit(head.name, clause.role))
    if clause.twin or clause.besides or isinstance(clause.selector, Ranking):
        return False
    timing = space.knowledge.timings[clause.relation]
    if kind in ("start", "end", "duration"):
        return timing == "interval"
    if kind in ("sum", "average"):
        return space.knowledge.is_numeric(clause.relation)
    if kind in ("occurrences", "when", "elapsed"):
        return kind == "occurrences" or timing != "undated"
    if kind == "length per thing":
        return is_open and not clause.selector and timing == "interval" and space.question.asks_length
    return not clause.selector and (is_open if kind == "per thing" else timing != "undated")


def head_factors(space: Workspace, clause: Clause, head: Head) -> tuple[Factor, ...]:
    question, kind = space.question, head.kind
    timing = space.knowledge.timings[clause.relation]
    shape = f"{clause.focus is None}|{len(clause.arguments)}"
    selector = clause.selector.kind if clause.selector else None
    filters = f"{clause.window is not None}|{clause.anchor is not None}"
    narrowed = bool(clause.anchor or clause.selector)
    inherited = f"{kind == space.linked.context.head}" if clause.carried else "new"
    general = space.remembered(
        (
            kind,
            head.wording,
            timing,
            clause.aspect,
            shape,
            selector,
            filters,
            inherited,
            clause.operators[0],
            clause.trigger is None,
        ),
        lambda: [
            *_asked(space, head).signals,
            f"head {kind}|{timing}|{clause.aspect}",
            f"head {kind}|{shape}",
            f"head {kind}|{selector}",
            f"head {kind}|{filters}",
            f"head inherited {inherited}|{question.form == 'none'}",
            f"head of {clause.operators[0]}|{clause.trigger is not None}|{narrowed}",
        ],
    )
    factors = (general, space.bag(f"head {kind}"), *(head.name.factors if head.name else ()))
    own = union(argument.mask for _, argument in clause.arguments) | (
        clause.trigger.mask if clause.trigger else 0
    )
    if own and not own & space.syntax.segments[0]:
        factors = (*factors, space.factor(["head outside the main clause"]))
    if kind.endswith("per thing"):
        fit = space.knowledge.roles.noun_signals(space.noun_after(head.mask) or "thing", clause.role)
        return (*factors, space.factor([f"each {signal}" for signal in fit]))
    if kind in ("names", "count", "occurrences") and clause.focus is not None:
        named = sum(argument.mask for _, argument in clause.arguments if argument.kind != "derived")
        key = (kind, clause.role, id(clause.trigger), clause.mask & space.targets, named & space.targets)
        if key not in space.memo:
            space.memo[key] = _answer_kind(space, clause, kind)
        return (*factors, space.memo[key])
    return factors


def _answer_kind(space: Workspace, clause: Clause, kind: str) -> Factor:
    """Whether the things at the open end are of the kind that the question asks for."""
    question, roles, role, trigger = space.question, space.knowledge.roles, clause.role, clause.trigger
    options = []
    for at in positions(space.targets & ~question.grammar):
        token = question.tokens[at]
        if trigger and trigger.mask >> at & 1:
            use = f"trigger {trigger.form}|{trigger.side == clause.focus}"
        elif any(argument.mask >> at & 1 for _, argument in clause.arguments if argument.kind != "derived"):
            use = "argument"
        else:
            use = "used" if clause.mask >> at & 1 else "free"
        key = ("target", at, role, use, kind)
        if key not in space.memo:
            fit = roles.noun_signals(token.word, role) if use != "argument" else []
            signals = [
                f"target {kind}|{use}",
                f"target {space.linked.uses[at]}|{use}",
                *(f"target {kind == 'occurrences'}|{signal}" for signal in fit),
            ]
            space.memo[key] = space.factor(signals, [f"target {token.lemma}|{clause.ref}|{clause.focus}"])
        options.append(space.memo[key])
    sort = roles.sort(role)
    signals = [f"answer {question.form}|{sort if sort in ('number', 'time', 'node') else 'entity'}"]
    if question.form in ("who", "whose", "where"):
        for parents in (
            ("person",),
            ("person", "organisation", "place"),
            ("place",),
            ("place", "organisation"),
        ):
            share = sum(roles.parents(role).get(parent, 0) for parent in parents)
            signals += ladder(f"answer {question.form}|{'+'.join(parents)}", share, (0.1, 0.3, 0.6))
    if trigger:
        lead = space.syntax.word_before(1 << max(question.asks_at, 0))
        stranded = space.syntax.word_after(trigger.mask)
        signals += [
            f"asked {word}|{space.linked.uses[trigger.head]}|{clause.focus == trigger.side}"
            for word in (lead, f"then {stranded}")
        ]
    asked = space.factor(signals, [f"answer {question.form}|{clause.ref}|{clause.focus}"])
    return joined(asked, max(options)) if options else asked


def plan_of(clause: Clause, head: Head, numeric: bool) -> n.Plan:
    measure: n.Measure = "sum" if numeric else "count"
    match head.kind:
        case "names" if isinstance(clause.selector, Ranking) and clause.selector.kind in ("top", "bottom"):
            return clause.table(clause.selector) if clause.selector.number > 1 else clause.terms()
        case "names":
            return clause._replace(dated=False).terms() if _only_read(clause) else clause.terms()
        case "count":
            return n.Count(clause.terms())
        case "occurrences":
            return n.Count(clause.facts())
        case "exists" if clause.twin and clause.focus is None:
            operator, end, terms = clause.twin
            other: n.Truth = n.Exists(clause._replace(ends=with_end(clause.ends, end, terms)).facts())
            return n.Logic("and", (n.Exists(clause.facts()), n.Not(other) if operator == "except" else other))
        case "exists":
            return n.Exists(clause.facts() if clause.focus is None else clause.terms())
        case "is" if head.name:
            return n.Exists(n.TermSet("and", (head.name.terms, clause.terms())))
        case "when" | "start" | "end":
            times = n.TimesOf(head.kind, clause.facts())
            return times if head.unit in (None, Precision.DAY) else n.Coarse(head.unit, times)
        case "duration":
            return n.Duration(clause.facts(), Precision.DAY if head.unit is None else head.unit)
        case "gap" | "elapsed":
            gap = head.kind == "gap" and clause.anchor
            own = n.TimesOf(clause.edge, (clause._replace(anchor=None) if gap else clause).facts())
            return n.Gap(
                own, gap.times if gap else n.Now(), Precision.DAY if head.unit is None else head.unit
            )
        case "sum" | "average":
            return n.Aggregate(head.kind, clause.facts())
        case "length per thing":
            return n.Group(clause.facts(), ENDS[clause.focus or 0], "duration")
        case "per thing":
            return n.Group(clause.facts(), ENDS[clause.focus or 0], measure)
    periods = n.Group(clause.facts(), Precision.YEAR if head.unit is None else head.unit, measure)
    if head.kind == "per period":
        return periods
    return n.Periods(n.Top("top" if head.kind == "most period" else "bottom", periods))


def _only_read(clause: Clause) -> bool:
    return clause.dated and not (clause.window or clause.anchor or clause.selector)
