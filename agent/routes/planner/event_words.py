"""A question's words for a table of events: its noun, its headings, and the verbs that add nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from agent.understanding.clause import Clause
from agent.understanding.knowledge import Knowledge
from agent.understanding.linked import Linked
from agent.understanding.occasions import Occasions
from agent.understanding.weights import Factor
from retriever.lexicon.words import DETERMINERS, lemma, root, word_set
from retriever.linking.relations import Trigger
from retriever.linking.tokens import Token, last_of, mask_of, span, union

HOSTING = frozenset(map(lemma, word_set("host stage")))
LOCATING = word_set("in at during")
_OPENING = LOCATING | word_set("before after since until between from on")
_OPPOSING = word_set("play meet met face against versus vs v opponent")
_TAKING_PART = _OPPOSING | word_set(
    "take took taken part participate attend involve compete appear feature present"
    " happen occur place hold held"
)
_MEETING, _LIGHT = (frozenset(map(lemma, words)) for words in (_OPPOSING, _TAKING_PART))
_NAMING = {"own name", "own word", "own synonym", "sense 0"}


class EventWords:
    def __init__(self, knowledge: Knowledge, occasions: Occasions, linked: Linked) -> None:
        self.occasions, self._knowledge, self._linked = occasions, knowledge, linked
        graph, question, role = knowledge.graph, linked.question, 2 * occasions.typing + 1
        kinds = [name for name in linked.arguments if role in name.roles and name.ids]
        self.kind = max(kinds, key=lambda name: name.steps, default=None)
        """The noun for the events."""
        noun = self.kind.mask if self.kind else 0
        wanted = mask_of(question.targets) & ~question.grammar & ~linked.named
        self._asks_for_events = bool(noun & wanted & -wanted) and question.form not in ("who", "where")
        own = {root(graph.terms.name(term).lower()) for term in graph.profile.examples(role)}
        self.light = self._where(lambda token: token.lemma in _LIGHT or token.root in own) & ~noun
        """The words that say only that an event took place, or who was in it. "Beat" says more."""
        self._meeting = self._where(lambda token: token.lemma in _MEETING or token.root in own) & ~noun
        self.hosting = self._where(lambda token: token.lemma in HOSTING)
        self._headings = self._find_headings()
        self._headed = union(mask for masks in self._headings.values() for mask in masks)
        by_root = knowledge.wordings.by_root
        self._vague = self._where(lambda token: len(by_root.get(token.root, ())) > 1) & ~self._headed & ~noun
        """Words such as "score" beside a home score and an away score."""
        sides = {word for r in occasions.sides for word in graph.profile.relations[r].words.split()}
        self._sided = self._where(lambda token: token.word in sides and not token.content) & ~self._headed
        """Words such as "away", which are slight anywhere else."""
        self.spoken = {relation: list(self._spoken(relation)) for relation in occasions.relations}

    def _where(self, test: Callable[[Token], bool]) -> int:
        tokens = self._linked.question.tokens
        return (
            mask_of(at for at, token in enumerate(tokens) if token.folded and test(token))
            & ~self._linked.named
        )

    def _find_headings(self) -> dict[int, list[int]]:
        """Where each relation is named in full. "Team" in "away team" is not the shorter one."""
        roots, found = [token.root for token in self._linked.question.tokens], {}
        for relation in self.occasions.relations:
            own = [root(word) for word in self._knowledge.graph.profile.relations[relation].words.split()]
            places = (at for at in range(len(roots)) if own and roots[at : at + len(own)] == own)
            found[relation] = [span(at, at + len(own) - 1) for at in places]
        every = [mask for masks in found.values() for mask in masks] + [self._linked.named]
        return {
            relation: [mask for mask in masks if not any(other & mask == mask != other for other in every)]
            for relation, masks in found.items()
        }

    def _spoken(self, relation: int) -> Iterator[tuple[Trigger, Factor]]:
        heading = self._knowledge.weights.factor(["own name", "pass names its column"])
        for mask in self._headings[relation]:
            yield Trigger(relation, mask, last_of(mask), "noun", 1, "", ("own name",)), heading
        taken = self._linked.named | self._headed | self._vague | self.light
        for trigger, factor in self._linked.triggers:
            is_word = self._linked.question.tokens[trigger.head].content and not trigger.mask & taken
            if trigger.relation == relation and is_word and not _NAMING.isdisjoint(trigger.signals):
                yield trigger, factor

    def means_opponents(self, trigger: Trigger) -> bool:
        """As in "Which countries did Norway play?", and not in "Which countries did Norway play in?"."""
        question = self._linked.question
        if trigger.relation not in self.occasions.homes or not trigger.mask & mask_of(question.targets):
            return False
        given = self._linked.named | union(time.mask for time in question.times)
        words = [
            "" if given >> at & 1 and token.word not in _OPENING else token.word
            for at, token in enumerate(question.tokens)
            if token.folded and token.word not in DETERMINERS - {"which", "what"}
        ]
        # A name or a time, blanked above, takes one preposition. Any other belongs to what is asked.
        is_located = any(
            word == "where" or (word in LOCATING and following not in ("", "all", "total"))
            for word, following in zip(words, [*words[1:], "?"], strict=True)
        )
        return bool(self._meeting) and not (is_located or self.hosting)

    def _is_about_events(self, clause: Clause) -> bool:
        return set(clause.relations) <= {self.occasions.typing, *self.occasions.relations}

    def may_answer(self, clause: Clause, head: str) -> bool:
        if head != "names":
            return not (self._asks_for_events and self._linked.question.form == "what" and head == "when")
        sort = self._knowledge.roles.sort(clause.role)
        if self._asks_for_events:
            return sort == "node"
        is_who = self._linked.question.form in ("who", "where") and self._is_about_events(clause)
        return not (is_who and sort in ("number", "time", "node"))

    def of_events(self, clause: Clause) -> int:
        """The words that a reading about events may use or leave: the layout says what they mean."""
        noun = self.kind.mask if self.kind else 0
        return self.light | self.hosting | self._headed | noun if self._is_about_events(clause) else 0

    def takes_sides(self, clause: Clause, mask: int) -> int:
        """The words that make a reading pick one side of an event, or pass over one, without grounds."""
        if clause.carried or not self._is_about_events(clause):
            return 0
        for side in set(clause.relations).intersection(self.occasions.sides):
            # Nothing says that only the home side is meant.
            if not any(trigger.mask & mask for trigger, _ in self.spoken[side]):
                return mask
        headings = (own for r, masks in self._headings.items() if r not in clause.relations for own in masks)
        named = union(name.mask for name in clause.names)
        return (union(headings) | self._sided) & ~mask | self._vague & mask & ~named
