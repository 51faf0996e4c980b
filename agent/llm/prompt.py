"""The prompt for one question. Its size does not depend on the size of the graph.

What is the same for every question comes first, so that a server's prefix cache can reuse it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from agent.llm.examples import Examples
from agent.llm.quoting import Spellings, as_data, shortened
from agent.understanding.decision import Decision
from retriever.graph import Graph
from retriever.plan.printer import to_text
from retriever.timex.finder import TimeMention

MAX_RELATIONS = 30
MAX_CANDIDATES = 8
MAX_ROLES = 5
MAX_TIMES = 6
MAX_EXAMPLES = 4
MAX_HISTORY = 3
_HISTORY_LENGTH = 300
_TIME_LENGTH = 60


class Prompter:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._examples = Examples(graph.encoder)
        self._main_relations = graph.profile.by_size[:MAX_RELATIONS]

    def write(
        self,
        question: str,
        history: Sequence[str],
        times: Sequence[TimeMention],
        hints: Decision,
        spellings: Spellings,
    ) -> str:
        sections = [
            self._profile(spellings),
            self._similar(question),
            self._candidates(hints, spellings),
            self._question(question, history, times),
        ]
        return "\n\n".join(filter(None, map("\n".join, sections)))

    def _profile(self, spellings: Spellings) -> Iterator[str]:
        yield "Relations of this graph, each with a sample subject and object:"
        yield from (self._relation(relation, spellings) for relation in self._main_relations)
        if rest := len(self._graph.relations) - len(self._main_relations):
            yield f"and {rest} more"

    def _relation(self, relation: int, spellings: Spellings) -> str:
        graph, profile = self._graph, self._graph.profile.relations[relation]
        subject, object_ = (
            next((spellings.show(graph.terms.ref(int(term))) for term in graph.profile.examples(role)), "_")
            for role in (2 * relation, 2 * relation + 1)
        )
        shares = {"events": profile.point, "periods": profile.interval, "undated": profile.undated}
        timing = max(shares, key=shares.__getitem__)
        mutual = ", mutual" if profile.mirrored > 0.5 else ""
        return f"{spellings.show(graph.relations.ref(relation))} ({timing}{mutual}): {subject} -> {object_}"

    def _similar(self, question: str) -> Iterator[str]:
        yield "Examples from other graphs:"
        for example in self._examples.nearest(question, MAX_EXAMPLES):
            yield f"Question: {as_data(example.question)}\nPlan: {example.plan}"

    def _candidates(self, hints: Decision, spellings: Spellings) -> Iterator[str]:
        likely = hints.relations[:MAX_CANDIDATES]
        if others := [relation for relation in likely if relation not in self._main_relations]:
            yield "More relations of this graph:"
            yield from (self._relation(relation, spellings) for relation in others)
        if hints.entities:
            yield "Names of this graph that the question may mean, each with plans that it fits:"
            yield from (self._entity(term, likely, spellings) for term in hints.entities[:MAX_CANDIDATES])
        if rest := hints.entities[MAX_CANDIDATES:]:
            yield f"and {len(rest)} more"

    def _entity(self, term: int, likely: Sequence[int], spellings: Spellings) -> str:
        graph = self._graph
        name, counts = spellings.show(graph.terms.ref(term)), graph.roles(term)
        rank = {relation: position for position, relation in enumerate(likely)}
        roles = sorted(counts, key=lambda role: (rank.get(role // 2, len(rank)), -counts[role], role))
        patterns = []
        for role in roles[:MAX_ROLES]:
            relation = spellings.show(graph.relations.ref(role // 2))
            asked, slots = (
                ("subjects", f"_ {relation} {name}") if role % 2 else ("objects", f"{name} {relation} _")
            )
            patterns.append(f"({asked} (facts {slots}))")
        if rest := roles[MAX_ROLES:]:
            patterns.append(f"and {len(rest)} more")
        if graph.terms.ref(term) != graph.terms.name(term):
            name += f" (called {spellings.show(graph.terms.name(term))})"
        return f"{name}: {' '.join(patterns)}"

    def _question(self, question: str, history: Sequence[str], times: Sequence[TimeMention]) -> Iterator[str]:
        for earlier in history[-MAX_HISTORY:]:
            yield f"Earlier question: {as_data(shortened(earlier, _HISTORY_LENGTH))}"
        for mention in [mention for mention in times if not mention.bare_number][:MAX_TIMES]:
            written = as_data(shortened(question[mention.value_start : mention.end], _TIME_LENGTH))
            yield f"The time {written} is written {time_text(mention)}"
        yield f"Question: {as_data(question)}\nPlan:"


def time_text(mention: TimeMention) -> str:
    text = to_text(mention.times)
    return text.removeprefix("(date ").removesuffix(")") if text.startswith("(date ") else text
