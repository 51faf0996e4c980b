"""What Aqua-QA learns from: the user's questions, and those that are made from the graph."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from agent.evaluation.questions import Question
from agent.routes.predict.queries import FORMS, TYPES, Query
from agent.understanding.decomposition import model_parts
from agent.understanding.hearing import Heard, hear
from agent.understanding.knowledge import Knowledge
from indices.embeddings.tables import EntityRows
from indices.index import Index
from indices.progress import Progress
from indices.storage.arrays import Array
from retriever.linking.tokens import tokenize
from training.aqua import wording
from training.aqua.knobs import AquaKnobs
from training.aqua.recovery import Recovery
from training.aqua.walks import Walks

if TYPE_CHECKING:
    from agent.llm.client import ModelClient

T = TypeVar("T")
U = TypeVar("U")
_INVERSE = re.compile(r"-(.+)|(.+)_reverse")
_ANCHORS_TRIED, _RIVALS, _PARAPHRASED = 5, 4, 0.3


@dataclass(frozen=True, slots=True)
class Lesson:
    text: str
    heard: Heard
    query: Query | None
    answers: Array
    """Terms, ascending."""
    is_made: bool


class Teacher:
    def __init__(
        self,
        index: Index,
        knowledge: Knowledge,
        embeddings: EntityRows,
        knobs: AquaKnobs,
        client: ModelClient | None,
        progress: Progress,
    ) -> None:
        self._index, self._knowledge, self._embeddings = index, knowledge, embeddings
        self._knobs, self._client, self._progress = knobs, client, progress
        self._walks, self._rng = Walks(index, embeddings), Random(knobs.seed)
        self._types = [type for type in TYPES if type not in knobs.kept_out]
        self._names = [
            {one.root for one in tokenize(own.words) if one.content} for own in index.profile.relations
        ]

    def given(self, questions: Sequence[Question], every: bool = False) -> list[Lesson]:
        """Those that have their answers, or their `type`, `anchors` and `relations`; or else `every` one."""
        lessons = []
        for question, heard in zip(questions, self._heard([one.question for one in questions]), strict=True):
            answers, query = self._terms(question.answers or ()), self._stated(question)
            if query is None and answers:
                query = self._recovered(question, heard, answers)
            if answers or query or every:
                lessons.append(self._lesson(question.question, heard, query, answers, is_made=False))
        return lessons

    def made(self) -> list[Lesson]:
        drawn = (
            self._walks.draw(type, self._rng) for type in self._types for _ in range(self._knobs.synthesized)
        )
        queries = list(dict.fromkeys(query for query in drawn if query))
        texts = self._worded(queries)
        return [
            self._lesson(text, heard, query, frozenset(), is_made=True)
            for text, heard, query in zip(texts, self._heard(texts), queries, strict=True)
        ]

    def _lesson(
        self, text: str, heard: Heard, query: Query | None, given: frozenset[int], is_made: bool
    ) -> Lesson:
        terms = np.array(sorted(given or (self._walks.answers(query) if query else ())), np.int64)
        answers = terms[self._embeddings.rows_of(terms) >= 0]
        return Lesson(text, heard, query and query.ordered(heard.places), answers, is_made)

    def _asking(
        self, job: str, stage: str, ask: Callable[[T, ModelClient], U], items: Sequence[T]
    ) -> list[U]:
        """Nothing, unless a model is to do the job."""
        client, found = self._client, list[U]()
        if client is not None and job in self._knobs.by_model:
            with ThreadPoolExecutor(16) as pool:
                for reply in pool.map(lambda item: ask(item, client), items):
                    found.append(reply)
                    self._progress(stage, len(found), len(items))
        return found

    def _heard(self, texts: Sequence[str]) -> Iterable[Heard]:
        parts = self._asking("decomposition", "Decomposing", model_parts, texts)
        for at, text in enumerate(texts):
            self._progress("Reading questions", at + 1, len(texts))
            yield hear(text, self._knowledge, self._embeddings, parts[at] if parts else ())

    def _worded(self, queries: Sequence[Query]) -> list[str]:
        terms, rng, seed = self._index.terms, self._rng, self._knobs.seed
        anchors = sorted({path.anchor for query in queries for path in query.paths})

        def described(term: int, client: ModelClient) -> str | None:
            own, role = Random(f"{seed} {term}"), self._walks.roles(term)[0]
            rivals = [terms.name(one) for one in self._index.profile.examples(role) if one != term][:_RIVALS]
            return wording.paraphrase(terms.name(term), rivals, client, own)

        phrases = dict(
            zip(anchors, self._asking("paraphrases", "Paraphrasing", described, anchors), strict=False)
        )
        used: list[list[str]] = []

        def name(term: int) -> str:
            phrase = phrases.get(term) if rng.random() < _PARAPHRASED else None
            used[-1].append(phrase or terms.name(term))
            return used[-1][-1]

        templates, texts = wording.Wording(self._knowledge.graph, rng, name), []
        for query in queries:
            used.append([])
            texts.append(templates.question(query))

        def reworded(at: int, client: ModelClient) -> str:
            return wording.reworded(texts[at], used[at], client, seed + at)

        return self._asking("wording", "Wording", reworded, range(len(texts))) or texts

    def _terms(self, refs: Iterable[str]) -> frozenset[int]:
        terms = self._index.terms
        found = ((own,) if (own := terms.thing(ref)) is not None else terms.find(ref) for ref in refs)
        return frozenset(term for some in found for term in some)

    def _stated(self, question: Question) -> Query | None:
        form, names, relations = (
            FORMS.get(question.type or ""),
            *map(question.extra.get, ("anchors", "relations")),
        )
        if form is None or not isinstance(names, list) or not isinstance(relations, list):
            return None
        anchors = [min(self._terms([str(name)]), default=-1) for name in names]
        roles = [role for ref in relations if (role := self._role(str(ref))) is not None]
        fits = (len(anchors), len(roles)) == (form.slots.count("e"), form.slots.count("r"))
        if not fits or (self._embeddings.rows_of(np.array(anchors)) < 0).any():
            return None
        return Query.of(str(question.type), anchors, roles)

    def _role(self, ref: str) -> int | None:
        """`-name` and `name_reverse` go from object to subject."""
        find, inverse = self._index.relations.find, _INVERSE.fullmatch(ref)
        if inverse and self._index.relations.key(find(ref) or 0) != ref:
            relation = find(inverse[1] or inverse[2])
            return None if relation is None else 2 * relation + 1
        return None if (relation := find(ref)) is None else 2 * relation

    def _recovered(self, question: Question, heard: Heard, answers: frozenset[int]) -> Query | None:
        words = {token.root for token in tokenize(question.question)}
        said = [len(name & words) / max(len(name), 1) for name in self._names]
        anchors = list(dict.fromkeys(heard.terms.tolist()))[:_ANCHORS_TRIED]
        types = [question.type] if question.type in FORMS else self._types
        return Recovery(self._walks, anchors, answers, said).best(types)
