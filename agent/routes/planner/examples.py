"""Questions to suggest, worded from a graph's own relations and names."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest

from agent.understanding.knowledge import Knowledge
from agent.understanding.occasions import having
from indices.time.parsing import parse_time
from indices.time.value import Precision
from retriever.graph import Session
from retriever.plan import nodes as n
from retriever.plan.wording import wording

_MOST_RELATIONS = 12


def suggestions(knowledge: Knowledge, session: Session) -> Iterator[tuple[str, n.Plan]]:
    """Questions of varied kinds about the commonest relations, each with the plan that it should get."""
    profiles = knowledge.graph.profile.relations
    common = knowledge.graph.profile.by_size[:_MOST_RELATIONS]
    by_relation = []
    for turn, relation in enumerate(r for r in common if profiles[r].words and not profiles[r].of_event):
        questions = list(_about(knowledge, session, relation))
        shift = turn % max(len(questions), 1)
        by_relation.append(questions[shift:] + questions[:shift])
    by_relation.append(list(_about_events(knowledge)))
    for row in zip_longest(*by_relation):
        yield from filter(None, row)


def _predicate(knowledge: Knowledge, relation: int, name: str, many: bool = False) -> str:
    """The relation and its object as they read after "who", in the past tense."""
    worded = wording(knowledge.graph.relations.name(relation))
    link = f"the {worded.noun}" if worded.noun else worded.link
    return " ".join(filter(None, (worded.past(many), link, name, worded.tail)))


def _about(knowledge: Knowledge, session: Session, relation: int) -> Iterator[tuple[str, n.Plan]]:
    graph, refs = knowledge.graph, (knowledge.refs[relation],)
    if flag := knowledge.flags.get(relation):
        words = graph.profile.relations[relation].words
        stated = words if words.split()[0] in ("is", "has") else f"is {words}"
        if len(flag.yes) == 1:
            yes = n.Term(graph.terms.ref(flag.yes[0]))
            yield f"Who {stated}?", n.Ends("subject", n.Match(None, refs, yes))
        return
    if knowledge.roles.sort(2 * relation + 1) in ("number", "time"):
        for subject in graph.profile.examples(2 * relation)[:1]:
            words = graph.profile.relations[relation].words.removeprefix("has ")
            own = n.Match(n.Term(graph.terms.ref(subject)), refs, None)
            yield f"What is the {words} of {graph.terms.name(subject)}?", n.Ends("object", own)
        return
    for term in graph.profile.examples(2 * relation + 1)[:1]:
        facts = n.Match(None, refs, n.Term(graph.terms.ref(term)))
        who = "Who" if knowledge.roles.sort(2 * relation) in ("person", "organisation", "place") else "What"
        asked = _predicate(knowledge, relation, graph.terms.name(term))
        if years := session.answers(n.Coarse(Precision.YEAR, n.TimesOf("start", n.Extreme("last", facts)))):
            in_year = n.Timed("during", facts, n.Date(parse_time(years[0])))
            yield f"{who} {asked} in {years[0]}?", n.Ends("subject", in_year)
            yield f"{who} {asked} first?", n.Ends("subject", n.Extreme("first", facts))
            for other in session.term_ids(n.Ends("subject", n.Extreme("last", facts)))[:1].tolist():
                own = n.Match(n.Term(graph.terms.ref(other)), refs, facts.object)
                before = n.Extreme("last", n.Timed("before", facts, n.TimesOf("start", own)))
                yield f"{who} {asked} just before {graph.terms.name(other)}?", n.Ends("subject", before)
        else:
            yield f"{who} {asked}?", n.Ends("subject", facts)
        yield (
            f"How many {_predicate(knowledge, relation, graph.terms.name(term), many=True)}?",
            n.Count(n.Ends("subject", facts)),
        )


def _about_events(knowledge: Knowledge) -> Iterator[tuple[str, n.Plan]]:
    graph, occasions = knowledge.graph, knowledge.occasions
    if occasions is None:
        return
    noun = graph.terms.name(graph.profile.examples(2 * occasions.typing + 1)[0])
    for relation in occasions.relations:
        ref, words = knowledge.refs[relation], graph.profile.relations[relation].words
        facts = n.Match(None, (ref,), None)
        if knowledge.is_numeric(relation):
            yield f"What was the highest {words}?", n.Ends("object", n.Extreme("highest", facts))
            continue
        yield f"What was the {words} of the last {noun}?", n.Ends("object", n.Extreme("last", facts))
        for term in graph.profile.examples(2 * relation + 1)[:1]:
            own = n.Match(having(ref, n.Term(graph.terms.ref(term))), (ref,), None)
            asked = f"When was the first {noun} with the {words} {graph.terms.name(term)}?"
            yield asked, n.TimesOf("when", n.Extreme("first", own))
