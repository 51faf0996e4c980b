"""Whether what a model wrote keeps to the question: to its names, to its times, and to one namesake."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from agent.llm.date_check import check_dates
from agent.llm.name_check import NameCheck
from agent.understanding.decision import Choice, Decision
from indices.errors import InputError
from indices.text import fold
from indices.time.value import Time
from retriever.graph import Graph
from retriever.plan import nodes as n
from retriever.plan.walk import walk
from retriever.timex.finder import TimeMention, find_times


class Fidelity:
    """`hints` holds what the local linker found in the question. The checks raise BadReplyError."""

    def __init__(
        self, graph: Graph, question: str, history: Sequence[str], as_of: Time, hints: Decision
    ) -> None:
        self.times = find_times(question, as_of)
        self._graph = graph
        self._question = question
        self._history = history
        self._as_of = as_of
        self._hints = hints

    def check(self, plan: n.Plan) -> None:
        self.check_names(plan)
        asked = self.times_beside(plan)
        earlier = [mention for mention in self.times if mention not in asked]
        for text in self._history:
            with suppress(InputError):
                earlier += find_times(text, self._as_of)
        check_dates(plan, asked, earlier, self._as_of)

    def check_names(self, plan: n.Plan) -> None:
        text = self._question
        for mention in self.times_beside(plan):
            blank = " " * (mention.end - mention.start - 1)
            text = f"{text[: mention.start]}0{blank}{text[mention.end :]}"
        NameCheck(self._graph, text, self._history, self._hints).check(plan)

    def times_beside(self, plan: n.Plan) -> list[TimeMention]:
        """The question's times that are no part of a name in the plan."""
        names = [f" {fold(name)} " for name in self.names(plan)]
        written = (f" {fold(self._question[time.value_start : time.end])} " for time in self.times)
        pairs = zip(self.times, written, strict=True)
        return [time for time, words in pairs if not any(words in name for name in names)]

    def names(self, plan: n.Plan) -> list[str]:
        terms, nodes = self._graph.terms, list(walk(plan))
        refs = (node.ref for node in nodes if isinstance(node, n.Term))
        return [
            *(terms.name(term) for ref in refs for term in terms.find(ref)),
            *(node.words for node in nodes if isinstance(node, n.Named)),
            *(relation for node in nodes if isinstance(node, n.Match) for relation in node.relations),
        ]

    def choices(self, plan: n.Plan) -> tuple[Choice, ...]:
        """The namesakes that fit the plan equally. The model cannot know which one the user means."""
        graph, terms = self._graph, self._graph.terms
        for match in (node for node in walk(plan) if isinstance(node, n.Match)):
            relations = {graph.relations.find(ref) for ref in match.relations}
            for end in (end for end in (match.subject, match.object) if isinstance(end, n.Term)):
                chosen = terms.find(end.ref)[0]
                name = terms.name(chosen)
                if terms.key(chosen) != name and terms.key(chosen) in self._question.split():
                    continue
                rivals = [
                    term
                    for term in terms.find(name)
                    if term in self._hints.entities
                    and terms.kind(term) == terms.kind(chosen)
                    and any(not relations or role // 2 in relations for role in graph.roles(term))
                ]
                if len(rivals) > 1:
                    return tuple(Choice(terms.key(term), name, self._hint(term)) for term in rivals)
        return ()

    def _hint(self, term: int) -> str:
        counts = self._graph.roles(term)
        busiest = sorted(counts, key=lambda role: -counts[role])[:3]
        return ", ".join(f"{self._graph.relations.name(role // 2)} ({counts[role]})" for role in busiest)
