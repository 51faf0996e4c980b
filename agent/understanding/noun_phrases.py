"""Arguments made of a class noun: "novels", "Danish authors", "authors of novels"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from agent.understanding.appositions import LINKS, apposed, placed, touch
from agent.understanding.clause import ENDS, Argument, Sort
from agent.understanding.grammar import Use
from agent.understanding.knowledge import Knowledge
from agent.understanding.question import Question
from agent.understanding.sorts import ends_its_phrase
from indices.terms import TermKind
from retriever.lexicon.words import AUXILIARIES, DETERMINERS, word_set
from retriever.linking.mentions import is_whole
from retriever.linking.tokens import first_of, last_of, span, union
from retriever.plan import nodes as n

_PASSED_OVER = AUXILIARIES | DETERMINERS | word_set("we i our my there")
_MOST_PHRASES = 16
_CLOSE_CALL = 1.0


class NounPhrases(NamedTuple):
    arguments: list[Argument]
    """Those that were linked, and those that are built on them."""
    sorts: dict[int, Sort]
    """The class that each term stands for, where the question names it as a noun."""


def noun_phrases(
    knowledge: Knowledge, question: Question, uses: Sequence[Use], names: Sequence[Argument]
) -> NounPhrases:
    plain = (name for name in names if _is_a_noun(question, uses, name))
    nouns = [noun for name in plain if (noun := _members(knowledge, name))]
    builder = _Builder(knowledge, question, names)
    compounds = builder.qualified(nouns, nouns, before=True)
    # The first word of "a French city" or "comedy musicals" can be said of nothing but the second.
    bound = union(phrase.mask & ~phrase.sort.noun for phrase in compounds if phrase.sort)
    adjectives = union(name.mask for name in names if "by other" in name.factors[0].signals)
    bound &= adjectives | union(noun.mask for noun in nouns)
    free = [name for name in names if name.mask & ~bound]
    phrases = [noun for noun in nouns if ends_its_phrase(knowledge, question, nouns, noun)] + compounds
    for _ in range(2):
        phrases += builder.qualified(phrases, phrases, before=False)
    distinct = list({(phrase.mask, phrase.terms): phrase for phrase in phrases}.values())
    single = [name for name in names if name.kind == "name"]
    longer = list(apposed(knowledge, single, nouns))
    return NounPhrases(
        [*free, *distinct[:_MOST_PHRASES], *longer, *placed(knowledge, question, single + longer)],
        {noun.sort.of.term: noun.sort for noun in nouns if noun.sort},
    )


def _is_a_noun(question: Question, uses: Sequence[Use], name: Argument) -> bool:
    """Whether the words are a whole name or its plural, and no verb: "painted" is not "painting"."""
    signals, last = name.factors[0].signals, last_of(name.mask)
    plural = question.tokens[last].word.endswith(("s", "men"))
    derived = {"by root", "by prefix"} if plural else {"by root", "by prefix", "by stem"}
    verb = uses[last] == "verb" and question.tokens[last - 1].word in ("to", "who", "can")
    return name.kind == "name" and is_whole(signals) and derived.isdisjoint(signals) and not verb


def _members(knowledge: Knowledge, name: Argument) -> Argument | None:
    if (found := knowledge.classes.of(name.ids[0])) is None:
        return None
    if "same spelling" in name.factors[0].signals and found.doubles_as_a_member:
        return None
    sort = Sort(found, name.mask)
    return name._replace(terms=found.members, kind="family", roles=found.roles, ids=(), sort=sort)


def _any_of(terms: Sequence[n.Terms]) -> n.Terms:
    return terms[0] if len(terms) == 1 else n.TermSet("or", tuple(terms))


class _Builder:
    def __init__(self, knowledge: Knowledge, question: Question, names: Sequence[Argument]) -> None:
        self._knowledge = knowledge
        self._question = question
        self._names = [name for name in names if name.kind == "name"]
        self._named = list(self._meanings())
        self._unspoken = knowledge.weights.factor(["unspoken"])

    def _between(self, left: int, right: int) -> list[str] | None:
        """The telling words from one part to a later one."""
        if last_of(left) >= first_of(right):
            return None
        tokens = self._question.tokens[last_of(left) + 1 : first_of(right)]
        return [token.word for token in tokens if token.word not in _PASSED_OVER]

    def _is_linked(self, left: int, right: int) -> bool:
        words = self._between(left, right)
        return words is not None and len(words) == 1 and words[0] in LINKS

    def qualified(
        self, nouns: Sequence[Argument], others: Sequence[Argument], before: bool
    ) -> list[Argument]:
        """Each noun narrowed by what stands right before it, or by what a preposition adds to it."""
        found = []
        for noun in nouns:
            taken = set()
            for mask, meanings in (*self._named, *((other.mask, [other]) for other in others)):
                beside = touch(mask, noun.mask) if before else self._is_linked(noun.mask, mask)
                if beside and mask not in taken and (test := self._test(noun, meanings, before)):
                    taken.add(mask)
                    found.append(self._narrowed(noun, test, mask, meanings))
        return found

    def _meanings(self) -> Iterator[tuple[int, list[Argument]]]:
        """What each stretch of words, or two with "or" between them, surely names."""
        sure = {mask: found for name in self._names if (found := self._spellings(mask := name.mask))}
        for left, right in product(sure, sure):
            if self._between(left, right) == ["or"]:
                yield span(first_of(left), last_of(right)), sure[left] + sure[right]
        yield from sure.items()

    def _spellings(self, mask: int) -> list[Argument]:
        """The one thing that the words name. A graph may hold it both as an entity and as text."""
        kinds = self._knowledge.graph.terms.kinds
        names = sorted((name for name in self._names if name.mask == mask), key=lambda name: -name.steps)
        whole = [name for name in names if is_whole(name.factors[0].signals)]
        close = whole or [name for name in names if name.steps > names[0].steps - _CLOSE_CALL]
        rivals = [name for name in close if not whole or kinds[name.ids[0]] != TermKind.TEXT]
        return close if len(rivals) < 2 else []

    def _test(self, noun: Argument, meanings: Sequence[Argument], before: bool) -> n.Terms | None:
        """The things that stand to the meanings in the only relation that the graph has between them."""
        knowledge, first = self._knowledge, meanings[0]
        if first.sort and noun.sort and first.sort.of.relation == noun.sort.of.relation:
            category = not knowledge.graph.profile.relations[first.sort.of.relation].typing
            if before and category:
                return first.terms
        links = [(meaning, self._links(noun, meaning)) for meaning in meanings]
        dated = any(knowledge.timings[role // 2] != "undated" for _, roles in links for role in roles)
        if dated or any(len(roles) > 1 for _, roles in links):
            return None
        used = [(meaning, roles[0]) for meaning, roles in links if roles]
        all_linked = union(m.mask for m, _ in used) == union(m.mask for m in meanings)
        if not all_linked or len({role % 2 for _, role in used}) != 1:
            return None
        refs = tuple(dict.fromkeys(knowledge.refs[role // 2] for _, role in used))
        terms, end = _any_of([meaning.terms for meaning, _ in used]), used[0][1] % 2
        return n.Ends(ENDS[1 - end], n.Match(None, refs, terms) if end else n.Match(terms, refs, None))

    def _links(self, noun: Argument, other: Argument) -> list[int]:
        """The roles of the other that have the noun's members at their far end."""
        knowledge = self._knowledge
        own = noun.sort.of.relation if noun.sort else None
        return [
            role
            for role in other.roles
            if role ^ 1 in noun.roles
            and not (role // 2 == own or knowledge.graph.profile.relations[role // 2].typing)
        ]

    def _narrowed(self, noun: Argument, test: n.Terms, mask: int, meanings: Sequence[Argument]) -> Argument:
        assert noun.sort
        sort = noun.sort._replace(tests=(*noun.sort.tests, test))
        best = {meaning.mask: meaning for meaning in reversed(meanings)}.values()
        factors = (*noun.factors, *(factor for meaning in best for factor in meaning.factors), self._unspoken)
        steps = sum(factor.score for factor in factors)
        return noun._replace(
            terms=sort.terms(), mask=noun.mask | mask, factors=factors, steps=steps, sort=sort
        )
