"""Filtering a clause by a time that the question gives or implies."""

from __future__ import annotations

from collections.abc import Sequence

from agent.routes.planner.beam import Beam
from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Clause, Window
from agent.understanding.tense import may_be_about_now
from agent.understanding.time_windows import windows
from indices.time.value import Precision
from retriever.plan import nodes as n


def mark_aspect(space: Workspace, clauses: Sequence[Clause], width: int) -> list[Clause]:
    """Takes a word such as "became" or "stopped" to speak of one end of a lasting fact."""
    beam = Beam(space, width)
    for cue in space.question.cues_of("begin", "end"):
        for clause in clauses:
            if (
                cue.mask & clause.mask
                or clause.aspect
                or space.syntax.apart(cue.mask, clause.mask)
                or space.knowledge.timings[clause.relation] != "interval"
            ):
                continue
            gap = space.syntax.gap(cue.mask, clause.mask)
            factor = space.factor(
                [f"aspect {cue.kind}|{cue.wording}", f"aspect {gap}|{clause.trigger is not None}"]
            )
            beam.offer(clause, "aspect", cue.mask, (factor,), aspect=cue.kind)
    return beam.best()


def limit(space: Workspace, clauses: Sequence[Clause], width: int) -> list[Clause]:
    beam = Beam(space, width)
    question, syntax = space.question, space.syntax
    for clause in clauses:
        timing = space.knowledge.timings[clause.relation]
        if timing == "undated":
            continue
        reset = {"anchor": None} if clause.carried else {}
        for phrase in question.times:
            if clause.mask >> phrase.head & 1:
                continue
            side, gap = syntax.side(phrase.mask, clause.mask), syntax.gap(phrase.mask, clause.mask)
            for window in windows(phrase, timing):
                if window.test == "during" and "aspect" in clause.operators and phrase.relation != "now":
                    continue
                signals = [
                    f"time {window.test}|{phrase.relation}|{timing}",
                    f"time {window.test}|{clause.aspect}|{timing}",
                    f"time place {side}|{gap}",
                    f"time on {clause.operators[0]}",
                    *space.crossing(phrase.mask, clause.mask, "time"),
                ]
                factors = (space.factor(signals), space.bag(f"time {window.test}"))
                beam.offer(clause, "time", phrase.mask & ~clause.mask, factors, window=window, **reset)
        if timing != "interval" or clause.window:
            continue
        if may_be_about_now(space.linked, clause.trigger):
            verb = space.linked.uses[clause.trigger.head] if clause.trigger else "none"
            signals = [f"implied now|{question.tense}|{verb}", f"implied now|{question.form}|{clause.aspect}"]
            factors = (space.factor(signals), space.bag("implied now"))
            beam.offer(clause, "now", 0, factors, window=Window("during", n.Now()))
        for cue in question.cues_of("former"):
            if not cue.mask & clause.mask:
                ended = Window("ends-in", n.Range(None, n.Shift(n.Now(), -1, Precision.DAY)))
                factor = space.factor(
                    [f"former {cue.wording}", f"former {syntax.gap(cue.mask, clause.mask)}"]
                )
                beam.offer(clause, "former", cue.mask, (factor,), window=ended)
    return beam.best()


def spread(space: Workspace, clauses: Sequence[Clause], width: int) -> list[Clause]:
    """Lets one time hold for a clause and a part of it alike: "who reported to the director in 2010"."""
    beam = Beam(space, width)
    timings = space.knowledge.timings
    for clause in clauses:
        for part in clause.parts:
            source = part.source
            if source is None or bool(clause.window) == bool(source.window):
                continue
            window, needy = (clause.window, source) if clause.window else (source.window, clause)
            if window is None or timings[needy.relation] != "interval" or needy.anchor or needy.selector:
                continue
            now, way = isinstance(window.times, n.Now), "in" if needy is source else "out"
            signals = [f"spread {way}|{now}|{clause.operators[0]}", f"spread {now}|{space.question.tense}"]
            window = Window("during", window.times)
            if needy is source:
                timed = clause.swapped(part.terms, source._replace(window=window).terms())
            else:
                timed = clause._replace(window=window)
            beam.offer(timed, "spread", 0, (space.factor(signals),))
    return beam.best()
