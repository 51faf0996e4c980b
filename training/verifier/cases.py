"""Runs the planner's search over a graph's questions and their variants, and marks what it finds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from random import Random
from typing import NamedTuple

from agent.routes.planner.alignment import candidate
from agent.routes.planner.guards import dropped
from agent.routes.planner.local import LocalPlanner
from agent.routes.planner.search import Reading, search
from agent.routes.planner.workspace import Workspace
from agent.understanding.loading import knowledge_of
from agent.understanding.question import Question
from agent.verification.learned.alignment import Candidate
from indices.errors import InputError
from indices.index import Index
from indices.text import fold
from retriever.graph import Session
from retriever.linking.tokens import mask_of, positions, union
from retriever.local import LocalGraph
from retriever.plan import nodes as n
from retriever.plan.walk import walk
from training.planner.corpus import AS_OF, read_domain, with_a_gap
from training.planner.example import RIGHT, Example, labels, score, vocabulary
from training.verifier.edits import Edit, Editor, Material
from training.verifier.wordings import made_questions, read_entries, read_frames

_CORPUS_SHARE = 0.36
_HARMFUL_SHARE = 0.9
_HARMLESS_SHARE = 0.45
_MIXED_SHARE = 0.3
_RIVAL_SHARE = 0.7
_SEARCHED_SHARE = 0.08
"""Of the edits that only add words. The others keep the question's reading, which costs no search."""
_NEED_A_SEARCH = ("flattened", "denied")
_NARROW = 5
"""The width of the search for the made questions, which are simple."""
_SPELLED_OUT = {"shape exact", "own name", "own word", "all of the name|loose"}


class Case(NamedTuple):
    folder: Path
    """Of the index."""
    source: str
    """`corpus`, `twin`, `near miss`, `gap`, `rival`, or the kind of edit."""
    question: Question
    candidate: Candidate
    is_right: bool
    is_refused: bool
    """Whether the planner's fixed checks stop it, whatever the verifier says."""
    changed: int = 0
    """The tokens that made it wrong, where they are known."""


def cases_of(folder: Path, work: Path, material: Material, seed: int) -> list[Case]:
    random = Random(f"{seed} {folder.name}")
    examples = [example for _, example in read_domain(folder, work / folder.name)]
    reader = _Reader(folder, examples[0].index, material, random)
    found = []
    for example in examples:
        if example.plan is None or random.random() < _CORPUS_SHARE:
            found += reader.with_edits(example, "corpus")
    frames = read_frames(folder.parent / "variants")
    for entry in reader.entries:
        for made in made_questions(reader.graph, entry, frames, random):
            example = Example(examples[0].index, made.question, (), AS_OF, plan=made.plan)
            found += reader.with_edits(example, "twin" if made.plan else "near miss", made.changed)
    needy = with_a_gap(folder, examples, work / f"{folder.name}-gap", random)
    reader = _Reader(folder, needy[0].index, material, random)
    return found + [case for example in needy for case in reader.cases(example, "gap")]


class _Reader:
    def __init__(self, folder: Path, index: Path, material: Material, random: Random) -> None:
        self.graph = LocalGraph(Index.open(index))
        self.entries = read_entries(folder.parent / "variants", folder.name)
        self._planner = LocalPlanner(knowledge_of(self.graph), threshold=0.0)
        self._material, self._random = material, random

    def with_edits(self, example: Example, source: str, changed: str = "") -> list[Case]:
        found = list(self.cases(example, source, changed))
        if not found or not found[0].is_right or found[0].candidate.is_empty or example.history:
            return found
        knowledge, (_, _, question, read, *_) = self._planner.knowledge, found[0]
        editor = Editor(knowledge, question, read, self.entries, self._material, self._random)
        if self._random.random() < _HARMFUL_SHARE and (edit := editor.harmful()):
            found += self._edited(found[0], replace(example, plan=None), edit)
        if source == "twin" and self._random.random() < _MIXED_SHARE and (edit := editor.mixed()):
            found += self._edited(found[0], replace(example, plan=None), edit)
        if edit := editor.added():
            found += self._edited(found[0], replace(example, plan=None), edit)
        if self._random.random() < _HARMLESS_SHARE and (edit := editor.harmless()):
            found += self._edited(found[0], example, edit._replace(changed=""))
        return found

    def _edited(self, case: Case, example: Example, edit: Edit) -> Iterator[Case]:
        if edit.kind not in _NEED_A_SEARCH and self._random.random() >= _SEARCHED_SHARE:
            question = self._planner.classify(edit.question, AS_OF)
            if moved := _moved(case.candidate, case.question, question):
                is_right = example.plan is not None
                changed = 0 if is_right else _new_tokens(case.question, question)
                yield Case(case.folder, edit.kind, question, moved, is_right, False, changed)
                return
        yield from self.cases(replace(example, question=edit.question), edit.kind, edit.changed)

    def cases(self, example: Example, source: str, changed: str = "") -> Iterator[Case]:
        """The best reading, unless it is unclear whether it is right; and now and then the best wrong one."""
        planner, session = self._planner, self.graph.session(AS_OF)
        try:
            context = planner.recall(example.history, AS_OF, session, ())
            linked = planner.link(planner.classify(example.question, AS_OF), context, ())
            space = Workspace(planner.knowledge, linked, session)
            ranked = search(space, _NARROW if source in ("twin", "near miss") else _NARROW + 3)
        except InputError:
            return
        if not ranked:
            return
        best = candidate(space, ranked)
        is_right = self._mark(space.session, ranked[0], example, source)
        if is_right is None or (changed and _spells_out(space.question, best, changed)):
            return
        yield Case(example.index, source, space.question, best, is_right, bool(dropped(space, ranked[0])))
        if is_right and source == "corpus" and self._random.random() < _RIVAL_SHARE:
            # What the search would give if it could not find the right plan.
            wrong = [r for r in ranked if r.size and score(self.graph, session, example, r.plan) < 1]
            content = mask_of(at for at, token in enumerate(space.question.tokens) if token.content)
            if wrong and ranked[0].mask & ~wrong[0].mask & content:
                is_refused = bool(dropped(space, wrong[0]))
                yield Case(example.index, "rival", space.question, candidate(space, wrong), False, is_refused)

    def _mark(self, session: Session, reading: Reading, example: Example, source: str) -> bool | None:
        plan = reading.plan
        if example.plan is None:
            return None if example.answers and score(self.graph, session, example, plan) else False
        if labels(self.graph, session, example, [plan]) == [RIGHT]:
            return True
        if score(self.graph, session, example, plan) == 1 and reading.size:
            is_like = vocabulary(self.graph, plan)[1] == vocabulary(self.graph, example.plan)[1]
            return True if is_like and isinstance(plan, n.Terms) else None
        # A made plan is only a guess at how its question treats time.
        return None if source != "corpus" and _patterns(plan) == _patterns(example.plan) else False


def _places(old: Question, new: Question) -> dict[int, int]:
    """Where each token that an edit kept now stands."""
    before, after = ([token.folded or token.word for token in question.tokens] for question in (old, new))
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return {first + step: other + step for first, other, size in blocks for step in range(size)}


def _new_tokens(old: Question, new: Question) -> int:
    return mask_of(range(len(new.tokens))) & ~mask_of(_places(old, new).values())


def _moved(read: Candidate, old: Question, new: Question) -> Candidate | None:
    """The same reading of an edited question, if every word that it uses is still there."""
    places = _places(old, new)
    if any(at not in places for part in read.parts for at in positions(part.tokens)):
        return None
    parts = (
        replace(part, tokens=mask_of(places[at] for at in positions(part.tokens))) for part in read.parts
    )
    return replace(read, parts=tuple(parts))


def _patterns(plan: n.Plan) -> set[tuple[object, ...]]:
    matches = (node for node in walk(plan) if isinstance(node, n.Match))
    return {(match.subject, match.relations, match.object) for match in matches}


def _spells_out(question: Question, read: Candidate, changed: str) -> bool:
    """Whether the words that were to spoil a question happen to name something that the graph has."""
    words = set(fold(changed).split())
    new = mask_of(at for at, token in enumerate(question.tokens) if token.content and token.folded in words)
    is_denial = not words.isdisjoint(("not", "never", "longer"))
    if is_denial:
        return any(isinstance(node, n.TermSet | n.Not | n.Range) for node in walk(read.plan))
    sure: Sequence[int] = [part.tokens for part in read.parts if _SPELLED_OUT.intersection(part.signals)]
    return bool(new) and not new & ~union(sure)
