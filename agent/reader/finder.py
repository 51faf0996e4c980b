"""The half of the `read` route that needs no model: from a question to its facts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from agent.planner.context import Context
from agent.planner.leaning import stands_alone
from agent.planner.linked import Linked
from agent.planner.local import LocalPlanner
from agent.planner.question import UNITS
from agent.reader.classifiers import Classifiers
from agent.reader.gathering import Gathered, gather
from agent.reader.model_steps import Parts
from agent.reader.steps import Anchor, Link, Steps
from agent.reader.understanding import understand
from indices.groups.store import FactGroups
from indices.index import Index
from indices.time.value import Time
from retriever.execution.session import LocalSession
from retriever.groups.query import Candidates
from retriever.groups.search import GroupSearch

_LINKS: dict[str, Link] = {"before": "before", "after": "after"}
_LOOKED_BACK = 4
_FRAGMENT_WORDS = 6


class Finder:
    def __init__(self, index: Index, groups: FactGroups, planner: LocalPlanner) -> None:
        self.index = index
        self.search = GroupSearch(index, groups)
        self.planner = planner
        self.classifiers = Classifiers(index.encoder)

    def find(self, question: str, as_of: Time, session: LocalSession, k: int) -> Gathered:
        """For a question with no conversation before it."""
        return self.gather(self.steps(self.link(question, as_of), session), session, k)

    def gather(self, steps: Steps, session: LocalSession, k: int) -> Gathered:
        return gather(self.index, self.search, session, steps, k)

    def link(self, question: str, as_of: Time, picks: Sequence[str] = ()) -> Linked:
        return self.planner.link(self.planner.classify(question, as_of), Context(), picks)

    def steps(
        self, linked: Linked, session: LocalSession, history: Sequence[str] = (), picks: Sequence[str] = ()
    ) -> Steps:
        question = linked.question
        steps = understand(self.planner.knowledge, linked, self.classifiers.classify(question.text), session)
        if not history or stands_alone(question):
            return steps
        *before, last = history[-_LOOKED_BACK:]
        earlier = self.steps(self.link(last, question.as_of, picks), session, before, picks)
        return _following(
            steps, earlier, len(question.text.split()) <= _FRAGMENT_WORDS and not steps.main.relations
        )

    def in_parts(self, whole: Steps, parts: Parts, as_of: Time, session: LocalSession) -> Steps:
        """With a model's sub-questions, unless they add or lose a name."""
        main, anchor = (self.steps(self.link(text, as_of), session) for text in (parts.main, parts.anchor))
        if main.anchor or anchor.anchor or _likeliest(main.names + anchor.names) != _likeliest(whole.names):
            return whole
        unit = UNITS.get(parts.link.removeprefix("same "))
        first = Anchor(parts.anchor, anchor.main, _LINKS.get(parts.link, "during"), unit)
        return replace(
            whole, main=replace(main.main, broad=whole.main.broad, members=whole.main.members), anchor=first
        )


def _likeliest(names: Sequence[Candidates]) -> set[int]:
    return {min(name, key=name.__getitem__) for name in names if name}


def _following(steps: Steps, earlier: Steps, is_fragment: bool) -> Steps:
    """A follow-up takes the names that it lacks from the question before. "And in 2011?" takes more."""
    if not is_fragment:
        main = replace(steps.main, names=steps.main.names or (() if steps.anchor else earlier.main.names))
        return replace(steps, main=main, earlier=earlier.question)
    kept = earlier.main.names[: max(len(earlier.main.names) - len(steps.main.names), 0)]
    main = replace(
        earlier.main,
        text=f"{earlier.main.text} {steps.main.text}",
        names=(*kept, *steps.main.names),
        limits=steps.main.limits or earlier.main.limits,
        order=steps.main.order or earlier.main.order,
    )
    return replace(
        earlier,
        question=steps.question,
        earlier=" ".join(filter(None, [earlier.earlier, earlier.question])),
        main=main,
        anchor=steps.anchor or (None if steps.main.limits else earlier.anchor),
        unplaced=steps.unplaced,
        choices=steps.choices,
    )
