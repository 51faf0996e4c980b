"""One part of a question as a query: its words, names, times and order."""

from __future__ import annotations

from collections.abc import Sequence

from agent.routes.read.steps import Edge
from agent.understanding.knowledge import Knowledge
from agent.understanding.mentions import Mentions
from agent.understanding.question import Question, TimePhrase
from agent.understanding.time_windows import windows
from retriever.groups.query import Limit, Order, Query
from retriever.lexicon.words import lemma, word_set
from retriever.linking.tokens import positions, union
from retriever.plan import nodes as n

_ORDERS: dict[str, Order] = {"first": "first", "last": "last"}
_EDGES: dict[str, Edge] = {"begin": "start", "end": "end"}
_SURELY_EDGES = frozenset(map(lemma, word_set("begin start become join end leave stop quit resign retire")))


class Part:
    """The tokens of `mask`."""

    def __init__(self, knowledge: Knowledge, question: Question, mentions: Mentions, mask: int) -> None:
        self._question = question
        self._mask = mask
        self.names = [name for name in mentions.names if name.mask & mask]
        self.triggers = [trigger for trigger in mentions.triggers if trigger.mask & mask]
        self.timings = {knowledge.timings[trigger.relation] for trigger in self.triggers}
        unnamed = mask & ~union(name.mask for name in self.names)
        self.times = [t for t in question.times if unnamed >> t.head & 1 and _is_a_time(knowledge, t)]
        self._untimed = unnamed & ~union(time.mask for time in self.times)
        self.free = self._untimed & ~union(t.mask for t in self.triggers if "loose" not in t.signals)
        """The tokens that are no name, time or phrase for a relation."""

    @property
    def edge(self) -> Edge:
        """The end of a lasting fact that the words speak of: "became", "left"."""
        cues = (cue for cue in self._question.cues_of(*_EDGES) if cue.mask & self._untimed)
        aspects = [trigger.aspect for trigger in self.triggers if trigger.aspect in _EDGES]
        aspects += [cue.kind for cue in cues if cue.wording in _SURELY_EDGES]
        return _EDGES[aspects[0]] if aspects and "interval" in self.timings else "when"

    def query(self) -> Query:
        orders = [cue for cue in self._question.cues_of(*_ORDERS) if cue.mask & self.free == cue.mask]
        return Query(
            self._words(),
            tuple(name.candidates for name in self.names),
            tuple(_limit(time, self.edge) for time in self.times),
            _ORDERS[orders[0].kind] if orders and self.timings != {"undated"} else None,
            relations=frozenset(trigger.relation for trigger in self.triggers),
        )

    def _words(self) -> str:
        tokens, pieces = self._question.tokens, []
        for at in positions(self._mask):
            joined = at and self._mask >> at - 1 & 1 and tokens[at - 1].end == tokens[at].start
            pieces.append(tokens[at].text if joined or not tokens[at].folded else f" {tokens[at].text}")
        return "".join(pieces).strip(" ,")


def _is_a_time(knowledge: Knowledge, phrase: TimePhrase) -> bool:
    """A bare number is a year only if the graph reaches that year."""
    if phrase.relation != "number" or not isinstance(phrase.times, n.Date):
        return True
    span, year = knowledge.graph.profile.span, phrase.times.time
    return span is not None and span[0].lo < year.hi and year.lo < span[1].hi


def _limit(phrase: TimePhrase, edge: Edge) -> Limit:
    test, times = next(windows(phrase, "point"))
    if edge == "end" and test != "during":
        *_, ended = windows(phrase, "interval")
        return Limit(*ended)
    if test == "during" and edge != "when":
        test = "starts-in" if edge == "start" else "ends-in"
    return Limit(test, times)


def spanning(limits: Sequence[Limit]) -> tuple[Limit, ...]:
    """With several dates, which no one event has, as the stretch from the first to the last."""
    dates = [limit for limit in limits if limit.test == "during" and isinstance(limit.times, n.Date)]
    if len(dates) < 2:
        return tuple(limits)
    times = sorted(limit.times.time for limit in dates if isinstance(limit.times, n.Date))
    stretch = Limit("during", n.Range(n.Date(times[0]), n.Date(times[-1])))
    return (stretch, *(limit for limit in limits if limit not in dates))
