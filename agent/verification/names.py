"""Checks that a query is about the names in the question: none dropped, none added and none swapped."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from rapidfuzz.distance import OSA, LCSseq

from agent.llm.quoting import quoted_name
from agent.understanding.turn import Turn
from agent.verification.claims import Claims, Constant
from agent.verification.errors import UnfaithfulError
from agent.verification.vocabulary import Vocabulary
from indices.text import fold
from retriever.lexicon.concepts import kinds_by_noun, known_lemmas
from retriever.lexicon.words import FUNCTION_WORDS, other_names, root, word_set
from retriever.linking.tokens import Token, positions, union

_FILLERS = word_set("the of a an and in at for to on i s mr mrs ms dr")
_ADJECTIVE_ENDINGS = ("s", "es", "n", "an", "ian", "ese")
_VERB_ENDINGS = ("ed", "ing")
_SAME_MEANING = 0.5
_LONGEST_CODE = 4
_STEM = 5
"""Words that share so many first letters are taken to be akin, as "Senate" and "senator" are."""
_LONGEST_OTHER_NAME = 4
_HOW_TO_MEND = "If it is what some words of the question mean, say so in `meanings`."


class NameCheck:
    """`explained` are the tokens, and `declared` the values, whose meaning the model has stated."""

    def __init__(
        self, turn: Turn, claims: Claims, vocabulary: Vocabulary, explained: Collection[int], declared: str
    ) -> None:
        self._turn, self._claims, self._vocabulary = turn, claims, vocabulary
        self._tokens = turn.question.tokens
        self._declared = set(fold(declared).split())
        shown = [turn.previous.text, turn.previous.query or ""] if turn.previous else []
        self._earlier = set(map(root, _words([*turn.history, *shown, *turn.picks])))
        used = _with_initials(vocabulary.used_names)
        self.covered = {*explained, *self._matching(used, used_roots={root(word) for word in used})}
        """The tokens that some name in the query accounts for. Complete after `check`."""
        self.paraphrases: list[Constant] = []
        """The values that stand for other words of the question, as "female" does for "women"."""

    def check(self) -> None:
        constants = list(dict.fromkeys(self._claims.constants))
        matches = {constant: self._mention_of(constant) for constant in constants}
        whole = {at for own, places in matches.items() if self._is_whole(own, places) for at in places}
        mentioned, unmentioned = [], []
        for constant, places in matches.items():
            # "Club" in "Otter Club" is no mention of Heron Club.
            if places and (self._is_whole(constant, places) or places - whole or constant.is_pattern):
                mentioned.append(constant)
                self.covered |= places
            elif not self._is_given(constant):
                unmentioned.append(constant)
        for constant in mentioned:
            self._check_neighbours(constant, matches[constant])
        self._check_dropped(unmentioned)
        for constant in unmentioned:
            if not self._is_paraphrase(constant):
                name = quoted_name(constant.text)
                raise UnfaithfulError(
                    f"The question does not mention {name}. Find it within the query. {_HOW_TO_MEND}",
                    "it adds a name that the question does not have",
                )
            self.paraphrases.append(constant)

    def _is_given(self, constant: Constant) -> bool:
        """By the model's stated meanings, or by the conversation, which may have used a part of the name."""
        words = _telling(_words([constant.text]))
        return words <= self._declared or any(root(word) in self._earlier for word in words)

    def _mention_of(self, constant: Constant) -> set[int]:
        spellings = self._vocabulary.spellings(constant)
        own = _with_initials(spellings)
        places = self._matching(own) | self._by_another_name(spellings)
        if len(constant.text) <= _LONGEST_CODE and constant.text.isupper() and not places:
            places = {at for at, token in enumerate(self._tokens) if _abbreviates(constant.text, token)}
        telling = {at for at in places if self._tokens[at].folded not in _FILLERS or not own - _FILLERS}
        return places if telling else set()

    def _matching(self, words: set[str], used_roots: Collection[str] = ()) -> set[int]:
        return {
            at
            for at, token in enumerate(self._tokens)
            if token.folded
            and (token.root in used_roots or all(self._is_among(own, words) for own in token.folded.split()))
        }

    def _by_another_name(self, spellings: Sequence[str]) -> set[int]:
        """The tokens of a demonym, a nickname or a short form of it."""
        own, words = _words(spellings), [token.folded for token in self._tokens]
        return {
            at
            for first in range(len(words))
            for end in range(first + 1, min(first + _LONGEST_OTHER_NAME, len(words)) + 1)
            if any(own.issuperset(meant) for meant in other_names().get(tuple(words[first:end]), ()))
            for at in range(first, end)
        }

    def _is_among(self, word: str, words: set[str]) -> bool:
        """Also as a plural, an adjective or a typo, unless the word belongs to another name as it stands."""
        if word in words or word.removesuffix("s") in words or f"{word}s" in words:
            return True
        is_near = len(word) >= 5 and any(
            word.removeprefix(other) in _ADJECTIVE_ENDINGS or OSA.distance(word, other) <= 1 + len(word) // 10
            for other in words
        )
        return is_near and word.isalpha() and not self._vocabulary.has_word(word)

    def _is_whole(self, constant: Constant, places: set[int]) -> bool:
        spoken = _words(self._tokens[at].folded for at in places)
        return any(_telling(_words([own])) <= spoken for own in self._vocabulary.spellings(constant))

    def _check_neighbours(self, constant: Constant, places: set[int]) -> None:
        """In "Ana Ruiz", another word stands where Ana Lima has her surname."""
        spoken, timed = _words([self._turn.text]), union(time.mask for time in self._turn.question.times)
        for first, second in pairwise(fold(constant.text).split()):
            for at in (own for own in places if self._tokens[own].folded in (first, second)):
                beside, missing = (at + 1, second) if self._tokens[at].folded == first else (at - 1, first)
                if (
                    not 0 <= beside < len(self._tokens)
                    or beside in places | self.covered
                    or missing in spoken
                ):
                    continue
                if not (timed | self._turn.question.grammar) >> beside & 1 and self._replaces(
                    beside, missing, beside < at
                ):
                    raise self._left_out(sorted([at, beside]))

    def _replaces(self, at: int, missing: str, may_be_a_title: bool) -> bool:
        token, vocabulary = self._tokens[at], self._vocabulary
        if token.capital:
            return (
                not (may_be_a_title and self._is_kind_noun(token))
                and token.root not in vocabulary.schema_roots
            )
        if token.case != "flat" or not token.content or token.folded.endswith(_VERB_ENDINGS):
            return False
        if token.lemma in known_lemmas() or self._is_kind_noun(token):
            return False
        return vocabulary.closeness(token.folded, [missing]) >= vocabulary.closeness(
            token.folded, vocabulary.used_names
        )

    def _check_dropped(self, unmentioned: Sequence[Constant]) -> None:
        question, vocabulary = self._turn.question, self._vocabulary
        free = set(positions(union(time.mask for time in question.times))) | self.covered
        for places in vocabulary.spelled_out():
            left = [at for at in places if at not in free and self._tokens[at].folded not in _FILLERS]
            left = [at for at in left if self._tokens[at].folded and not self._tokens[at].folded.isdigit()]
            # An everyday word may be a cell by chance.
            is_name = any(_looks_like_a_name(self._tokens[at]) for at in left) or (
                self._tokens[places[0]].case in ("flat", "initial")
                and any(self._is_rare(at, len(places)) for at in left)
            )
            if is_name:
                raise self._left_out(left)
        for at, token in enumerate(self._tokens):
            if at in free or not _looks_like_a_name(token) or question.grammar >> at & 1:
                continue
            if self._is_other_name(token) or not (
                self._is_kind_noun(token) or self._means(token, unmentioned)
            ):
                raise self._left_out([at])

    def _is_rare(self, at: int, length: int) -> bool:
        token = self._tokens[at]
        is_schema = token.root in self._vocabulary.schema_roots
        return (
            token.content and not is_schema and (length > 1 or not self._vocabulary.is_english(token.folded))
        )

    def _is_other_name(self, token: Token) -> bool:
        """As "Danish" is, if the data has Denmark."""
        return any(self._vocabulary.has_name(" ".join(own)) for own in other_names().get((token.folded,), ()))

    def _is_kind_noun(self, token: Token) -> bool:
        """A word for what the data is about, such as "Senator", "RFCs" or "GP"."""
        vocabulary, word = self._vocabulary, token.folded
        if token.root in vocabulary.schema_roots or token.lemma in kinds_by_noun():
            return True
        if token.text.removesuffix("s").isupper() and len(word.removesuffix("s")) <= _LONGEST_CODE:
            return True
        if word.endswith("s") and vocabulary.has_word(word[:-1]) and not vocabulary.has_word(word):
            return True
        if len(word) > _STEM and any(own.startswith(word[:_STEM]) for own in _words(vocabulary.schema_names)):
            return True
        # A name is close in meaning to its kind too, as Oregon is to "state".
        return (
            token.lemma in known_lemmas()
            and vocabulary.closeness(word, vocabulary.schema_names) >= _SAME_MEANING
        )

    def _means(self, token: Token, unmentioned: Sequence[Constant]) -> bool:
        """As "Women" means the category "female". Names of one kind are close in meaning too, and differ."""
        categories = [constant.text for constant in unmentioned if constant.text.islower()]
        return self._vocabulary.closeness(token.folded, categories) >= _SAME_MEANING

    def _is_paraphrase(self, constant: Constant) -> bool:
        """A category or a code may be worded in any way, if some word of the question is left for it."""
        vocabulary, text = self._vocabulary, constant.text
        left = [own.folded for at, own in enumerate(self._tokens) if own.content and at not in self.covered]
        if constant.is_pattern or len(text) <= _LONGEST_CODE - 1 or fold(text) in ("true", "false"):
            return True
        if not left:
            return False
        if text.islower() or vocabulary.is_linked(constant):
            return True
        least = _SAME_MEANING / 2 if vocabulary.is_category(constant) else _SAME_MEANING
        return any(
            root(word) == root(fold(text)) or vocabulary.closeness(word, [text]) >= least for word in left
        )

    def _left_out(self, places: Sequence[int]) -> UnfaithfulError:
        words = self._turn.question.written(places)
        return UnfaithfulError(
            f"The query leaves out {quoted_name(words)}. Put nothing else in its place. If those words are "
            "another name of what the query uses, or describe all of the data, say so in `meanings`.",
            f'it leaves out "{words}"',
        )


def _looks_like_a_name(token: Token) -> bool:
    """It has a capital within a sentence, or its script has no capitals."""
    caseless = token.text.isalpha() and token.text.upper() == token.text.lower()
    return token.content and token.folded not in _FILLERS and (token.capital or caseless)


def _abbreviates(code: str, token: Token) -> bool:
    """As "TX" does "Texas"."""
    code = code.lower()
    return (
        token.capital and token.folded[:1] == code[0] and LCSseq.similarity(code, token.folded) == len(code)
    )


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in fold(text).split()}


def _telling(words: set[str]) -> set[str]:
    return words - _FILLERS or words


def _with_initials(names: Sequence[str]) -> set[str]:
    """Also of any run of their words, as "GP" stands in "Monaco GP"."""
    words = _words(names)
    for parts in (fold(name).split()[: 2 * _LONGEST_CODE] for name in names):
        for kept in (parts, [part for part in parts if part not in _FILLERS]):
            runs = (kept[first:end] for first in range(len(kept)) for end in range(first + 2, len(kept) + 1))
            words |= {"".join(part[0] for part in run) for run in runs} - (FUNCTION_WORDS - {"us"})
    return words
