"""Takes a candidate apart into the claims that must all hold for it to be right, each with its signals.

A word claims to mean the part of the plan that it is aligned with or, if it is left over, to be harmless.
Each relation claims to be the one asked about, and the plan claims to give the sort of answer that is wanted.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent.understanding.grammar import uses
from agent.understanding.knowledge import Knowledge
from agent.understanding.question import Question, unit_of
from agent.verification.learned import meaning
from agent.verification.learned.alignment import Candidate, Part
from agent.verification.learned.filler import filler
from agent.verification.learned.spelling import difference
from indices.encoder import Vectors
from indices.text import fold
from retriever.lexicon.vectors import unit
from retriever.lexicon.words import BE, DETERMINERS, DO, HAVE, PREPOSITIONS, QUESTION_WORDS, root
from retriever.linking.signals import COSINES, ladder
from retriever.linking.tokens import Token, first_of, last_of, mask_of, positions, span, union
from retriever.plan import nodes as n
from retriever.plan.walk import children, walk

Subject = Literal["left", "name", "wording", "operator", "relation", "plan"]

_SILENT = BE | DO | HAVE | {"the", "a", "an", "'s", "please", "me", "i", "you"}
_SIGNS = frozenset("<>=≤≥≠%+*")
_COUNTS = (1, 2, 3, 4, 6)
_GAPS = (0.001, 0.03, 0.06, 0.1, 0.15, 0.22)
_SETTINGS = ("kind", "test", "part", "operator", "measure")


class Claim(NamedTuple):
    subject: Subject
    tokens: int
    ids: tuple[int, ...]
    """The term of a name, or the relations that the words are weighed against."""
    signals: list[str]


class Wording:
    """What the claims of all the candidates for one question share."""

    def __init__(self, knowledge: Knowledge, question: Question) -> None:
        self.knowledge, self.question, self.tokens = knowledge, question, question.tokens
        self.uses = uses(question)
        self.content = mask_of(at for at, token in enumerate(self.tokens) if token.content)
        ends = [
            at
            for at, token in enumerate(self.tokens)
            if token.word in ".?!;:" and _ends_a_sentence(self.tokens, at)
        ]
        starts = [0, *(at + 1 for at in ends)]
        self.sentences = [span(a, b) for a, b in zip(starts, [*ends, len(self.tokens)], strict=True)]

    @cached_property
    def _states(self) -> Vectors:
        """The encoder's vector of each token in its context, (tokens, d). Zero past the encoder's limit."""
        states, offsets = self.knowledge.graph.encoder.states(self.question.text)
        starts, ends = np.array(offsets).T
        bounds = np.array([(token.start, token.end) for token in self.tokens]).reshape(-1, 2)
        covers = (starts < bounds[:, 1:]) & (ends > bounds[:, :1])  # (tokens, pieces)
        return unit(covers.astype(np.float32) @ states)

    def vector(self, mask: int) -> Vectors:
        return unit(self._states[list(positions(mask))].sum(axis=0))

    @cached_property
    def _topic(self) -> Vectors:
        return np.asarray(self._states.mean(axis=0))

    def own_vector(self, mask: int) -> Vectors:
        """What sets the tokens apart from the rest of the question, whose topic they all share."""
        return unit(self.vector(mask) - self._topic) if mask else np.zeros_like(self._topic)

    def nearness(self, mask: int, relations: Sequence[int], name: str) -> list[str]:
        if not (mask and relations):
            return []
        cosines = self.knowledge.graph.profile.relation_vectors @ self.vector(mask)
        own = float(cosines[list(relations)].max())
        return ladder(name, own, (0.1, *COSINES)) + ladder(
            f"{name} behind", float(cosines.max()) - own, _GAPS
        )


def _ends_a_sentence(tokens: Sequence[Token], at: int) -> bool:
    """Not so the stop of "J. Smith" or "3.5"."""
    return tokens[at].word != "." or (
        at > 0 and len(tokens[at - 1].text) > 2 and not tokens[at - 1].text.isdigit()
    )


def claims(wording: Wording, candidate: Candidate) -> list[Claim]:
    return list(_Claims(wording, candidate).all())


class _Claims:
    def __init__(self, wording: Wording, candidate: Candidate) -> None:
        self._wording, self._candidate = wording, candidate
        self._knowledge, self._question, self._tokens = wording.knowledge, wording.question, wording.tokens
        self._nodes = list(walk(candidate.plan))
        self._matches = [node for node in self._nodes if isinstance(node, n.Match)]
        found = (
            self._knowledge.graph.relations.find(ref) for match in self._matches for ref in match.relations
        )
        self._relations = tuple(dict.fromkeys(relation for relation in found if relation is not None))
        self._part_at = {at: part for part in candidate.parts for at in positions(part.tokens)}
        self._operators = sorted({_operator(node) for node in self._nodes} - {"Term", "Match", "Ends"})
        self._part_at |= {at: Part("operator", 1 << at) for at in positions(self._implied_extremes())}
        terms = (node.ref for node in self._nodes if isinstance(node, n.Term))
        self._name_roots = {root(word) for ref in terms for word in fold(ref).split()}
        self._answer_roles = self._roles_of_the_answer()
        has = {*self._operators, *["many patterns"] * (len(self._matches) > 1)}
        self._filler = filler(self._knowledge, self._question, candidate, has, self._answer_roles)
        self._filler &= ~mask_of(self._part_at)
        self._used = mask_of(self._part_at)
        self._left = wording.content & ~self._used & ~self._filler
        self._articles = (
            mask_of(at for at, t in enumerate(self._tokens) if t.word in DETERMINERS) & ~self._used
        )
        self._spoken = {part.ids[0]: part for part in reversed(candidate.parts) if part.role == "relation"}
        self._shared = [
            f"form {self._question.form}",
            f"sort {type(candidate.plan).__mro__[1].__name__}",
            f"all spoken {all(relation in self._spoken for relation in self._relations)}",
            *["follow-up"] * candidate.is_follow_up,
        ]

    def all(self) -> Iterator[Claim]:
        for part in self._candidate.parts:
            if part.role == "name":
                yield self._claim("name", part.tokens, part.ids, self._of_name(part))
            elif part.role == "relation":
                yield self._claim("wording", part.tokens, part.ids, self._of_wording(part))
        for at, token in enumerate(self._tokens):
            own, is_telling = self._part_at.get(at), token.folded or token.word in _SIGNS
            if self._filler >> at & 1:
                continue
            if own is None and is_telling and (token.content or token.word not in _SILENT):
                yield self._claim("left", 1 << at, self._relations, self._of_left(at))
            elif own and own.role == "operator" and token.content:
                yield self._claim("operator", 1 << at, self._relations, self._of_operator(at))
        for relation in self._relations:
            yield self._claim("relation", 0, (relation,), self._of_relation(relation))
        yield self._claim("plan", 0, self._relations, self._of_plan())

    def _claim(self, subject: Subject, tokens: int, ids: tuple[int, ...], signals: list[str]) -> Claim:
        around = self._around(tokens) if tokens else []
        every = dict.fromkeys([*signals, *around, *self._shared])
        return Claim(subject, tokens, ids, [subject, *(f"{subject}: {signal}" for signal in every)])

    def _implied_extremes(self) -> int:
        """A search may find "the first after X" from "after" alone. The plan still says "first"."""
        used, found = mask_of(self._part_at), 0
        for kind in ("first", "last"):
            cues = self._question.cues_of(kind)
            extremes = sum(isinstance(node, n.Extreme) and node.kind == kind for node in set(self._nodes))
            spare = extremes - sum(bool(cue.mask & used) for cue in cues)
            found |= union([cue.mask for cue in cues if not cue.mask & used][: max(spare, 0)])
        return found

    def _roles_of_the_answer(self) -> list[int]:
        """The roles in which the things stand that are listed, counted or ranked."""
        roles, pending = [], [self._candidate.plan]
        while pending:
            node = pending.pop()
            end = node.end if isinstance(node, n.Ends) else node.key if isinstance(node, n.Group) else None
            if end in ("subject", "object"):
                match = next((inner for inner in walk(node) if isinstance(inner, n.Match)), None)
                found = map(self._knowledge.graph.relations.find, match.relations if match else ())
                roles += [2 * relation + (end == "object") for relation in found if relation is not None]
            elif not isinstance(node, n.Facts):
                pending += children(node)
        return roles

    def _what_is_at(self, at: int) -> str:
        if not 0 <= at < len(self._tokens):
            return "edge"
        token, part = self._tokens[at], self._part_at.get(at)
        if part and part.role == "relation":
            return f"relation {'noun' if 'as noun' in part.signals else self._wording.uses[at]}"
        if part and part.role == "name":
            return f"name {'whole' if 'shape exact' in part.signals else 'part'}"
        return part.role if part else f"left {token.capital}" if token.content else token.word

    def _past(self, at: int, step: int, skipped: int) -> int:
        at += step
        while 0 <= at < len(self._tokens) and (skipped >> at & 1 or self._tokens[at].word == "-"):
            at += step
        return at

    def _around(self, mask: int) -> list[str]:
        first, last = first_of(mask), last_of(mask)
        articles = self._articles
        before, after = self._what_is_at(self._past(first, -1, 0)), self._what_is_at(self._past(last, 1, 0))
        lead = self._past(first, -1, articles | self._left)
        return [
            f"after {before}",
            f"before {after}",
            f"between {before.split()[0]}|{after.split()[0]}",
            f"phrase after {self._what_is_at(lead)}",
            f"phrase after that {self._what_is_at(lead - 1).split()[0]}",
            f"phrase before {self._what_is_at(self._past(last, 1, articles | self._left))}",
            f"use {self._wording.uses[first]}",
            f"target {any(at in self._question.targets for at in positions(mask))}",
        ]

    def _of_cues(self, at: int) -> list[str]:
        cues = [cue for cue in self._question.cues if cue.mask >> at & 1]
        signals = [f"cue {cue.kind}" for cue in cues] + [f"is a cue {bool(cues)}"]
        signals += [f"cue {cue.kind}|{operator}" for cue in cues for operator in self._operators]
        signals += ["another such cue is used"] * any(
            other.mask & self._used & ~cue.mask for cue in cues for other in self._question.cues_of(cue.kind)
        )
        signals += ["grammar"] * (self._question.grammar >> at & 1)
        return signals + ["unit of time"] * (unit_of(self._tokens[at]) is not None)

    def _of_left(self, at: int) -> list[str]:
        token, knowledge, question = self._tokens[at], self._knowledge, self._question
        sentence = next(sentence for sentence in self._wording.sentences if sentence >> at & 1)
        signals = [
            f"word {token.lemma}",
            f"content {token.content}",
            f"own sentence {not sentence & self._used}",
            f"ahead of the question word {at < question.asks_at}",
            f"parts before {bool(self._used & span(0, at))}|after {bool(self._used >> at)}",
            *ladder("left", self._left.bit_count(), _COUNTS),
            *self._of_cues(at),
            *(f"time {time.relation}" for time in question.times if time.mask >> at & 1),
        ]
        if not token.content:
            verbs = [self._tokens[at] for at in positions(self._wording.content & span(max(at - 3, 0), at))]
            signals += [f"word {token.word}|{self._what_is_at(at - 1).split()[0]}"]
            signals += [f"word {token.word}|{operator}" for operator in self._operators]
            if token.word in PREPOSITIONS:
                particle = meaning.of_particle(knowledge, token.word, verbs, self._relations)
                signals += [*particle, f"word {token.word}|{'particle of its concept' in particle}"]
            return signals + [f"asks {at == question.asks_at}"] * (token.word in QUESTION_WORDS)
        roles = [2 * relation + end for relation in self._relations for end in (0, 1)]
        signals += meaning.of_word(knowledge, token) + meaning.against_relations(
            knowledge, token, self._relations
        )
        signals += meaning.against_roles(knowledge, token, roles, "any end")
        signals += meaning.against_roles(knowledge, token, self._answer_roles, "answer")
        signals += self._wording.nearness(1 << at, self._relations, "in context")
        signals += [f"in a name of the plan {token.capital}"] * (token.root in self._name_roots)
        signals += ["said again"] * any(self._tokens[used].root == token.root for used in self._part_at)
        return signals + self._of_modifier(at)

    def _of_modifier(self, at: int) -> list[str]:
        """Whether the word stands before a noun or in a phrase of its own, and how it fits the plan."""
        place = f"{self._what_is_at(at - 1).split()[0]}|{self._what_is_at(at + 1)}"
        lead = self._tokens[: self._past(at, -1, self._left | self._articles) + 1][-1:]
        is_led = any(token.word in PREPOSITIONS for token in lead)
        fit = meaning.fit(self._knowledge, self._tokens[at], self._relations)
        following = self._what_is_at(at + 1).split()[0]
        return [f"place {place}", f"fit {fit}", f"fit {fit}|led {is_led}", f"fit {fit}|before {following}"]

    def _of_operator(self, at: int) -> list[str]:
        token = self._tokens[at]
        signals = [f"word {token.lemma}", f"case {token.case}", *self._of_cues(at)]
        return signals + [f"plan has {operator}" for operator in self._operators]

    def _of_wording(self, part: Part) -> list[str]:
        words = [self._tokens[at] for at in positions(part.tokens & self._wording.content)]
        signals = [*part.signals, *self._wording.nearness(part.tokens, part.ids, "in context")]
        signals += ladder("words", len(words), (1, 2, 3)) + ladder("left", self._left.bit_count(), _COUNTS)
        signals += ladder("relations", len(self._knowledge.refs), (5, 15, 40))
        timing = self._knowledge.timings[part.ids[0]]
        signals += [f"{signal}|{timing}" for signal in part.signals if signal.startswith("aspect")]
        for token in words[:1]:
            signals += [f"word {token.lemma}", *meaning.of_word(self._knowledge, token)]
            signals += [f"fit {meaning.fit(self._knowledge, token, part.ids)}"]
            signals += meaning.against_relations(self._knowledge, token, part.ids)
            roles = [2 * part.ids[0], 2 * part.ids[0] + 1]
            signals += meaning.against_roles(self._knowledge, token, roles, "any end")
        for token in self._tokens[last_of(part.tokens) + 1 :][:1]:
            if token.word in PREPOSITIONS:
                signals += meaning.of_particle(self._knowledge, token.word, words, part.ids)
        return signals

    def _of_name(self, part: Part) -> list[str]:
        signals = list(part.signals)
        words = [self._tokens[at] for at in positions(part.tokens & self._wording.content)]
        signals += ladder("words", len(words), (2, 3))
        sides = (self._what_is_at(first_of(part.tokens) - 1), self._what_is_at(last_of(part.tokens) + 1))
        signals += [
            f"{'shape exact' in part.signals}|touches {side}" for side in sides if side.startswith("name")
        ]
        signals += [f"word {token.word}" for token in self._tokens[first_of(part.tokens) :][:1] if not words]
        if part.ids and any(signal.startswith("by typo") for signal in part.signals):
            name = fold(self._knowledge.graph.terms.name(part.ids[0])).split() or [""]
            for token in (token for token in words if token.folded not in name):
                meant = process.extractOne(token.folded, name, scorer=OSA.distance)[0]
                signals += difference(token.folded, meant) if meant else []
        if len(words) == 1 and not words[0].capital:
            signals += meaning.of_word(self._knowledge, words[0])
        return signals

    def _of_relation(self, relation: int) -> list[str]:
        knowledge, part = self._knowledge, self._spoken.get(relation)
        profile = knowledge.graph.profile.relations[relation]
        how = next((s for s in ("own name", "lexicon", "loose") if part and s in part.signals), "unspoken")
        names = [p for p in self._candidate.parts if p.role == "name"]
        gist = self._wording.content & ~union(
            p.tokens for p in self._candidate.parts if p.role in ("name", "time")
        )
        signals = [
            how,
            f"{how}|{knowledge.timings[relation]}",
            f"{how}|outermost {relation == self._relations[0]}",
            f"{how}|answers {any(role // 2 == relation for role in self._answer_roles)}",
            *[f"{how}|sorts"] * (relation in knowledge.classes.sorting or profile.typing),
            *[f"{how}|number"] * knowledge.is_numeric(relation),
            *ladder(f"{how}|relations", len(self._relations), (2, 3)),
            *ladder(f"{how}|left", (self._left & ~self._question.grammar).bit_count(), _COUNTS),
            *self._wording.nearness(gist, [relation], "gist"),
        ]
        if part is None:
            for name in names:
                roles = knowledge.entities.roles(name.ids[0]) if name.ids else {}
                if any(role // 2 == relation for role in roles):
                    signals += ladder("its name has roles", len(roles), (1, 2, 3, 5))
                    signals += [f"its name is {self._tokens[first_of(name.tokens)].case}"]
            for token in (self._tokens[at] for at in positions(self._left)):
                signals += [f"left {s}" for s in meaning.against_relations(knowledge, token, [relation])]
            signals += [f"beside {t.word}" for t in self._tokens if t.word in PREPOSITIONS]
        return signals

    def _of_plan(self) -> list[str]:
        question, knowledge, candidate = self._question, self._knowledge, self._candidate
        form, head = question.form, _operator(candidate.plan)
        signals = [f"{form}|{head}", f"tense {question.tense}"]
        signals += [f"has {operator}" for operator in self._operators]
        signals += [f"{form}|{knowledge.roles.sort(role)}" for role in self._answer_roles]
        signals += ladder("patterns", len(self._matches), (2, 3, 4, 5))
        signals += ladder("relations", len(self._relations), (2, 3, 4))
        signals += ladder("unspoken", sum(r not in self._spoken for r in self._relations), (1, 2))
        signals += ladder("patterns beyond words", len(self._matches) - len(candidate.parts), (-2, -1, 0, 1))
        signals += ladder("names", sum(part.role == "name" for part in candidate.parts), (1, 2, 3))
        signals += ladder("left", self._left.bit_count(), _COUNTS)
        signals += ["open at both ends"] * any(m.subject is None and m.object is None for m in self._matches)
        for at in question.targets[:1] if form in ("what", "how many") else ():
            is_free = self._what_is_at(at).split()[0]
            signals += meaning.against_roles(
                knowledge, self._tokens[at], self._answer_roles, f"{is_free} target"
            )
            signals.append(f"{is_free} target")
        return signals


def _operator(node: n.Plan) -> str:
    settings = (str(value) for name in _SETTINGS if (value := getattr(node, name, None)))
    return " ".join([type(node).__name__, *settings])
