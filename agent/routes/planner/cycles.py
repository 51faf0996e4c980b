"""Weekdays and times of day. The search reads the question without them, and they then filter its plan."""

from __future__ import annotations

from collections.abc import Sequence

from agent.understanding.knowledge import Knowledge
from agent.understanding.question import Question
from indices.text import fold
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.walk import walk
from retriever.timex.cycles import Cycle, find_cycles
from retriever.timex.finder import find_times


def cycles_of(knowledge: Knowledge, question: Question) -> list[Cycle]:
    """Less those whose words name something in the graph, as the days on which a shop opens may."""
    text, names = question.text, knowledge.graph.names
    if not find_cycles(text, ()):
        return []
    found = find_cycles(text, find_times(text, question.as_of))
    last_words = (fold(text[cycle.start : cycle.end]).split()[-1] for cycle in found)
    return [
        cycle
        for cycle, word in zip(found, last_words, strict=True)
        if not (cycle.weekdays and any(len(names.exact(form)) for form in (word, word.removesuffix("s"))))
    ]


def blanked(text: str, cycles: Sequence[Cycle]) -> str:
    for cycle in cycles:
        text = text[: cycle.start] + " " * (cycle.end - cycle.start) + text[cycle.end :]
    return text


def filtered(knowledge: Knowledge, plan: n.Plan, cycles: Sequence[Cycle]) -> n.Plan | None:
    """None unless the plan lists or counts the events of one pattern, so that it is clear what to filter."""
    if not cycles:
        return plan
    matches = [node for node in walk(plan) if isinstance(node, n.Match)]
    relation = knowledge.graph.relations.find(matches[0].relations[0]) if len(matches) == 1 else None
    if relation is None or knowledge.timings[relation] != "point" or knowledge.graph.rdf.source.endpoint:
        return None
    if any(isinstance(node, n.Extreme | n.Nth) for node in walk(plan)):
        return None

    def rows(facts: n.Facts) -> r.Rows:
        tests = tuple(cycle.condition(e.OwnTime("start")) for cycle in cycles)
        return r.Filter(r.FactScan(facts), tests[0] if len(tests) == 1 else e.Connective("and", tests))

    def terms(ends: n.Ends) -> n.Terms:
        return r.RowTerms(r.Project("select", rows(ends.facts), (e.Column(ends.end),)))

    match plan:
        case n.Ends():
            return terms(plan)
        case n.Count(items=n.Ends() as ends):
            return n.Count(terms(ends))
        case n.Count(items=n.Facts() as facts):
            return r.RowCount(rows(facts))
        case n.Exists(items=(n.Facts() as facts) | n.Ends(facts=facts)):
            return r.RowExists(rows(facts))
        case n.TimesOf(part=part, facts=facts):
            return r.RowTimes(part, rows(facts))
    return None
