"""Signals of what a word may mean in a graph, and of how well that fits the relations of a plan."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache

from agent.understanding.knowledge import Knowledge
from retriever.lexicon.concepts import concepts, kinds_by_noun, known_lemmas, phrases_by_root
from retriever.lexicon.quantities import quantity_of
from retriever.lexicon.words import PREPOSITIONS, other_names
from retriever.linking.signals import ladder
from retriever.linking.tokens import Token

_TIES = (
    *("own word", "own synonym", "says its concept", "end called so>0.5", "end in names>3", "end kind>0.15"),
    *("says another relation", "in a phrase of its concept", "end kind noun", "like concept>0.5"),
    "says another concept",
)
_SHARES = (0.01, 0.05, 0.15, 0.3)


@cache
def _roots(concept: int) -> frozenset[str]:
    return frozenset(root for phrase in concepts()[concept].phrases for root in phrase.roots)


def of_word(knowledge: Knowledge, token: Token) -> list[str]:
    """What sort of word it is, and whether the graph has a name or a relation with it."""
    names = knowledge.graph.names
    forms = {token.folded, token.folded.removesuffix("s")} - {""}
    meant = [" ".join(words) for form in forms for words in other_names().get((form,), ())]
    signals = [
        f"case {token.case}",
        f"english {knowledge.is_english(token)}",
        *["kind noun"] * (token.lemma in kinds_by_noun()),
        *["in the lexicon"] * (token.lemma in known_lemmas()),
        *["quantity"] * bool(quantity_of(token.word)),
        *["digits"] * any(map(str.isdigit, token.word)),
        *["is a name"] * any(len(names.exact(form)) for form in forms),
        *["other name"] * bool(meant),
        *["other name of a name"] * any(len(names.exact(form)) for form in meant),
        *["in a name"] * any(knowledge.entities.words.entries((form,)) for form in forms),
    ]
    return signals + [
        f"ends in {end}" for end in ("ly", "ed", "ing", "est", "er", "s") if token.word.endswith(end)
    ]


def against_relations(knowledge: Knowledge, token: Token, relations: Collection[int]) -> list[str]:
    """Whether the word says one of the relations, or something else that the lexicon or the graph knows."""
    wordings = knowledge.wordings
    signals = [signal for signal in _nearest(knowledge, token, relations) if signal != "another's word"]
    own = {
        sense.concept: rank
        for r in relations
        for rank, sense in reversed(list(enumerate(wordings.senses[r])))
    }
    alone = {c for c, phrase in phrases_by_root().get(token.root, ()) if phrase.lemmas == (token.lemma,)}
    if ranks := [own[concept] for concept in alone if concept in own]:
        signals += ["says its concept", f"says its concept {min(*ranks, 2)}"]
    elif any(token.root in _roots(concept) for concept in own):
        signals.append("in a phrase of its concept")
    elif alone:
        signals.append("says another concept")
    if alone and own:
        # "Defeat" shares most of its concept's words with "beat", and "lose" hardly any.
        shared = max(len(_roots(a) & _roots(b)) / len(_roots(a) | _roots(b)) for a in alone for b in own)
        signals += ladder("concepts share", shared, _SHARES) + ladder("concepts", len(alone), (2, 4, 8))
    worded = {w.relation for w in wordings.by_opening.get(token.lemma, ()) if len(w.phrase.lemmas) == 1}
    named = set(wordings.by_root.get(token.root, ()))
    signals += ["says another relation"] * bool(worded and worded.isdisjoint(relations))
    return signals + ["in another relation's name"] * bool(named and named.isdisjoint(relations))


def fit(knowledge: Knowledge, token: Token, relations: Collection[int]) -> str:
    """The closest tie between the word and the relations, in one term."""
    ends = [2 * relation + end for relation in relations for end in (0, 1)]
    signals = {*against_relations(knowledge, token, relations), *against_roles(knowledge, token, ends, "end")}
    return next((tie for tie in _TIES if tie in signals), "none")


def _nearest(knowledge: Knowledge, token: Token, relations: Collection[int]) -> list[str]:
    behind = knowledge.relations.likeness(token.word)[2]
    each = [
        knowledge.relations.word_signals(token.word, r) for r in sorted(relations, key=lambda r: behind[r])
    ]
    return [*each[0], *(s for more in each[1:] for s in more if s.startswith("own"))] if each else []


def against_roles(knowledge: Knowledge, token: Token, roles: Sequence[int], prefix: str) -> list[str]:
    """How well the word, as a noun, describes the things in the best of some roles."""
    signals = {signal for role in roles for signal in knowledge.roles.noun_signals(token.word, role)}
    return [f"{prefix} {signal}" for signal in sorted(signals)]


def of_particle(
    knowledge: Knowledge, word: str, verbs: Sequence[Token], relations: Collection[int]
) -> list[str]:
    """Whether a preposition goes with the relations, as "for" does with "plays for" and "against" not."""
    wordings, profiles = knowledge.wordings, knowledge.graph.profile.relations
    own = {sense.concept for relation in relations for sense in wordings.senses[relation][:1]}
    named = PREPOSITIONS.intersection(one for r in relations for one in profiles[r].words.split())
    signals = [
        f"particle of its name {word in named}",
        f"particle {word} of its name {word in named}",
    ] * bool(named)
    signals += ["particle of its concept"] * any(
        word in p.particles for c in own for p in concepts()[c].phrases
    )
    having = {
        concept
        for verb in verbs
        for concept, phrase in phrases_by_root().get(verb.root, ())
        if word in phrase.particles and phrase.lemmas == (verb.lemma,)
    }
    return signals + [f"particle of its verb {not own.isdisjoint(having)}"] * bool(having)
