"""The half of the `read` route that needs no model: from a question to its facts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from agent.resources import Resources
from agent.routes.read.classifiers import Classifiers
from agent.routes.read.gathering import Gathered, gather
from agent.routes.read.model_steps import Parts
from agent.routes.read.steps import Anchor, Steps
from agent.routes.read.understanding import understand
from agent.understanding.context import Context
from agent.understanding.knowledge import Knowledge
from agent.understanding.leaning import stands_alone
from agent.understanding.linked import Linked, link
from agent.understanding.question import UNITS, classify
from agent.understanding.splitting import Link
from indices.errors import InputError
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
    def __init__(self, index: Index, groups: FactGroups, knowledge: Knowledge) -> None:
        self.index = index
        self.search = GroupSearch(index, groups)
        self.knowledge = knowledge
        self.classifiers = Classifiers(index.encoder)

    @classmethod
    def of(cls, resources: Resources) -> Finder:
        resources.index.need_facts("The read route")
        if resources.groups is None:
            raise InputError("The facts of this index are not embedded yet. Run `tkgqa embed` on it.")
        return cls(resources.index, resources.groups, resources.knowledge)

    def find(self, question: str, as_of: Time, session: LocalSession, k: int) -> Gathered:
        """For a question with no conversation before it."""
        return self.gather(self.steps(self.link(question, as_of), session), session, k)

    def gather(self, steps: Steps, session: LocalSession, k: int) -> Gathered:
        return gather(self.index, self.search, session, steps, k)

    def link(self, question: str, as_of: Time, picks: Sequence[str] = ()) -> Linked:
        return link(self.knowledge, classify(self.knowledge, question, as_of), Context(), picks)

    def steps(
        self, linked: Linked, session: LocalSession, history: Sequence[str] = (), picks: Sequence[str] = ()
    ) -> Steps:
        question = linked.question
        steps = understand(self.knowledge, linked, self.classifiers.classify(question.text), session)
        if not history or stands_alone(question):
            return steps
        *before, last = history[-_LOOKED_BACK:]
        earlier = self.steps(self.link(last, question.as_of, picks), session, before, picks)
        if len(question.text.split()) > _FRAGMENT_WORDS or steps.main.relations:
            main = replace(steps.main, names=steps.main.names or (() if steps.anchor else earlier.main.names))
            return replace(steps, main=main, earlier=earlier.question)
        return _completed(steps, earlier, self._swapped(earlier.main.names, steps.main.names))

    def _swapped(self, old: Sequence[Candidates], new: Sequence[Candidates]) -> tuple[Candidates, ...]:
        """Each new name takes the place of the old one whose roles are most like its own."""

        def roles(name: Candidates) -> set[int]:
            return {role for term in _likeliest([name]) for role in self.index.facts.roles(term)}

        kept = list(old)
        for own in map(roles, new[: len(old)]):
            kept.remove(max(kept, key=lambda name: len(own & roles(name)) / len(own | roles(name) or {0})))
        return (*kept, *new)

    def in_parts(self, whole: Steps, parts: Parts, as_of: Time, session: LocalSession) -> Steps:
        """With a model's sub-questions, unless they change a name, a time, the order or a known link."""
        main, anchor = (self.steps(self.link(text, as_of), session) for text in (parts.main, parts.anchor))
        unit, joint = UNITS.get(parts.link.removeprefix("same ")), _LINKS.get(parts.link, "during")
        first = Anchor(parts.anchor, anchor.main, joint, unit)
        if main.anchor or anchor.anchor or _gist(replace(main, anchor=first)) != _gist(whole):
            return whole
        if whole.anchor and (whole.anchor.link, whole.anchor.unit) != (joint, unit):
            return whole
        return replace(
            whole, main=replace(main.main, broad=whole.main.broad, members=whole.main.members), anchor=first
        )


def _gist(steps: Steps) -> tuple[object, ...]:
    queries = [steps.main, *([steps.anchor.query] if steps.anchor else [])]
    limits = {limit for query in queries for limit in query.limits}
    return _likeliest(steps.names), limits, {query.order for query in queries} - {None}


def _likeliest(names: Sequence[Candidates]) -> set[int]:
    return {min(name, key=name.__getitem__) for name in names if name}


def _completed(steps: Steps, earlier: Steps, names: tuple[Candidates, ...]) -> Steps:
    """A fragment such as "And in 2011?", with all that it lacks from the question before."""
    asks_anew = steps.form != "none"
    main = replace(
        earlier.main,
        text=f"{earlier.main.text} {steps.main.text}",
        names=names,
        broad=(steps if asks_anew else earlier).classes.wants == "summary",
        limits=steps.main.limits or earlier.main.limits,
        order=steps.main.order or earlier.main.order,
    )
    return replace(
        steps if asks_anew else earlier,
        question=steps.question,
        earlier=" ".join(filter(None, [earlier.earlier, earlier.question])),
        main=main,
        anchor=steps.anchor or (None if steps.main.limits else earlier.anchor),
        unplaced=steps.unplaced,
        unchecked=earlier.unchecked + steps.unchecked,
        choices=steps.choices,
        possible_relations=earlier.possible_relations,
    )
