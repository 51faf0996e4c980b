"""The link step: a question's likeliest mentions and triggers, scored."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from agent.understanding.clause import Argument, Sort
from agent.understanding.context import Context, pronoun_arguments, recalled_times
from agent.understanding.flags import read_flags
from agent.understanding.grammar import Use, uses
from agent.understanding.knowledge import Knowledge
from agent.understanding.leaning import context_for
from agent.understanding.leftovers import Leftovers
from agent.understanding.noun_phrases import noun_phrases
from agent.understanding.picks import with_picked_dates, without_rivals
from agent.understanding.question import Question
from agent.understanding.weights import Factor, joined
from retriever.lexicon.concepts import kinds_by_noun
from retriever.lexicon.quantities import quantity_of
from retriever.linking.mentions import Mention, is_whole
from retriever.linking.relations import Trigger
from retriever.linking.tokens import Token, first_of, positions, span, union
from retriever.plan import nodes as n

_ARGUMENTS = 12
_ARGUMENTS_A_SPAN = 5
_TRIGGERS = 16
_TRIGGERS_A_WORD = 7
_MOST_REGRET = 7.5
_ABSENT_RELATION = 1.5
_ATTACHING_ADDS = 0.7


@dataclass(frozen=True)
class Guide:
    """In training, the terms and relations of the right plan: the search then keeps to them."""

    terms: Collection[int]
    families: bool
    relations: Collection[int]


@dataclass(frozen=True)
class Linked:
    question: Question
    context: Context
    arguments: Sequence[Argument]
    triggers: Sequence[tuple[Trigger, Factor]]
    leftovers: Leftovers
    uses: Sequence[Use]
    named: int
    """The tokens that surely belong to names."""
    prior: Callable[[int], Factor]
    """How likely each relation is, before any word is taken to stand for it."""
    sorts: Mapping[int, Sort]
    """The class that each term stands for, where the question names it as a noun."""
    flags: int
    """The tokens that state the value of a yes/no column."""
    guide: Guide | None = None


def link(
    knowledge: Knowledge,
    question: Question,
    context: Context,
    pick: Sequence[str],
    guide: Guide | None = None,
) -> Linked:
    context = context_for(question, context)
    question = with_picked_dates(knowledge, question, pick)
    recalled = list(recalled_times(question, context))
    own = [time for time in question.times if not any(time.mask & other.mask for other in recalled)]
    question = replace(question, times=[*own, *recalled])
    tokens, used = question.tokens, uses(question)
    free = span(0, len(tokens)) >> 1 & ~union(time.mask for time in question.times)
    mentions = without_rivals(knowledge, knowledge.entities.link(tokens, question.grammar), pick)
    exact = [mention.mask for mention in mentions if "shape exact" in mention.signals]
    named = union(
        mask for mask in exact if any(tokens[at].capital for at in positions(mask)) or mask.bit_count() > 2
    )
    whole = [mask for mask in exact if _is_marked([tokens[at] for at in positions(mask)])]
    mentions = [m for m in mentions if "shape exact" in m.signals or not _cuts(m.mask, whole)]
    triggers = knowledge.relations.link(tokens, free, question.grammar, named)
    triggers = [trigger for trigger in triggers if not _cuts(trigger.mask, whole)]
    triggers = [trigger for trigger in triggers if not _takes_a_superlative(knowledge, question, trigger)]
    triggers += _learned(knowledge, question, free & ~question.grammar, guide)
    flagged, flags, triggers = read_flags(knowledge, question, triggers, named)
    pronouns = list(pronoun_arguments(knowledge, question, context))
    leftovers = Leftovers(
        knowledge, question, used, triggers, mentions, union(whole) | flags, union(p.mask for p in pronouns)
    )
    if guide:
        mentions = [m for m in mentions if (guide.families if m.family else m.terms[0] in guide.terms)]
        triggers = [trigger for trigger in triggers if trigger.relation in guide.relations]
    names = [(mention, _mention_factor(knowledge, question, mention)) for mention in mentions]
    wordings = [(t, _trigger_factor(knowledge, question, t, used[t.head], named)) for t in triggers]
    gist = " ".join(
        tokens[at].word for at in positions(free & ~named & ~question.grammar) if tokens[at].folded
    )
    prior = cache(partial(_prior, knowledge, gist))
    for mask in (question.grammar, *(p.mask for p in pronouns), *(1 << t.head for t in question.times)):
        leftovers.hope(mask, 0.0)
    for mention, factor in names:
        leftovers.hope(mention.mask, factor.score)
    for trigger, factor in wordings:
        leftovers.hope(trigger.mask, factor.score + prior(trigger.relation).score)
    limit = float("inf") if guide else _MOST_REGRET
    arguments = flagged + _best_arguments(knowledge, names, leftovers, limit)
    phrases = noun_phrases(knowledge, question, used, arguments)
    arguments = phrases.arguments + pronouns
    best = _best_triggers(prior, wordings, arguments, leftovers, limit)
    for argument in arguments:
        leftovers.hope(argument.mask, argument.steps + _ATTACHING_ADDS)
    for cue in question.cues_of("succeed", "successor", "predecessor", "before", "after"):
        leftovers.hope(cue.mask, 0.0)
    return Linked(
        question, context, arguments, best, leftovers, used, named, prior, phrases.sorts, flags, guide
    )


def _is_marked(name: Sequence[Token]) -> bool:
    """Whether two or more words are written as only a name is: with capitals, or a capital and a number."""
    capitals = sum(token.capital for token in name)
    return capitals > 0 and capitals + sum(token.word.isdigit() for token in name) > 1


def _cuts(mask: int, names: Sequence[int]) -> bool:
    """Whether the tokens are only a part of a name that is spelled out with its capitals."""
    return any(name & mask == mask != name for name in names)


def _takes_a_superlative(knowledge: Knowledge, question: Question, trigger: Trigger) -> bool:
    """The word "cheapest" must be left to pick an extreme, or the reading would give every price."""
    return any(
        knowledge.is_numeric(trigger.relation) or quantity_of(question.tokens[cue.head].word)
        for cue in question.superlatives
        if cue.mask & trigger.mask
    )


def _prior(knowledge: Knowledge, gist: str, relation: int) -> Factor:
    near = knowledge.weights.factor(knowledge.relations.gist_signals(gist, relation))
    return joined(knowledge.rarity(relation), near)


def _learned(knowledge: Knowledge, question: Question, free: int, guide: Guide | None) -> Iterator[Trigger]:
    for at in positions(free):
        token = question.tokens[at]
        if token.content and not token.capital:
            for relation in guide.relations if guide else knowledge.learned.get(token.lemma, ()):
                yield from knowledge.relations.loose(question.tokens, at, relation)


def _plain_name_signals(tokens: Sequence[Token], mention: Mention) -> list[str]:
    """Words without a capital may only say what kind of thing is meant: "which chefs"."""
    at = first_of(mention.mask)
    whole = is_whole(mention.signals)
    before = "start" if not at else tokens[at - 1].word
    before = "word" if at and tokens[at - 1].content and before not in ("many", "most") else before
    signals = [f"plain name after {before}|{whole}"]
    if mention.mask == 1 << at and not whole and tokens[at].lemma in kinds_by_noun():
        plural = tokens[at].word.endswith("s")
        signals += ["kind taken for a name", f"kind taken for a name|{plural}|{bool(mention.family)}"]
    return signals


def _mention_factor(knowledge: Knowledge, question: Question, mention: Mention) -> Factor:
    clashes = [
        f"name in time|{time.relation}|{time.mask >> time.head == 1}"
        for time in question.times
        if mention.mask >> time.head & 1
    ]
    if not any(question.tokens[at].capital for at in positions(mention.mask)):
        clashes += _plain_name_signals(question.tokens, mention)
    clashes += ["name of grammar"] * (not mention.mask & ~question.grammar)
    return knowledge.weights.factor((*mention.signals, *clashes), mention.wordings)


def _trigger_factor(
    knowledge: Knowledge, question: Question, trigger: Trigger, use: Use, named: int
) -> Factor:
    token, ref = question.tokens[trigger.head], knowledge.refs[trigger.relation]
    signals = [
        *trigger.signals,
        f"trigger {token.case}|{bool(trigger.mask & named)}",
        f"trigger {trigger.form}|{use}",
        f"trigger word {token.lemma}",
    ]
    wordings = [f"word {question.tokens[at].lemma}|{ref}" for at in positions(trigger.mask)]
    return knowledge.weights.factor(signals, wordings)


def _best_arguments(
    knowledge: Knowledge, names: Sequence[tuple[Mention, Factor]], leftovers: Leftovers, limit: float
) -> list[Argument]:
    scored = [(leftovers.regret(mention.mask, factor.score), mention, factor) for mention, factor in names]
    kept: dict[tuple[int, tuple[int, ...]], tuple[float, Mention, Factor]] = {}
    spans: Counter[int] = Counter()
    for regret, mention, factor in sorted(scored, key=lambda entry: entry[0]):
        key = (mention.mask, mention.terms)
        if regret < limit and spans[mention.mask] < _ARGUMENTS_A_SPAN and key not in kept:
            # Each stretch of the question keeps its best reading before any keeps a second.
            kept[key] = regret + spans[mention.mask], mention, factor
            spans[mention.mask] += 1
    ranked = sorted(kept.values(), key=lambda entry: entry[0])[:_ARGUMENTS]
    return [_argument(knowledge, mention, factor) for _, mention, factor in ranked]


def _argument(knowledge: Knowledge, mention: Mention, factor: Factor) -> Argument:
    if not mention.family:
        term, roles = (
            n.Term(knowledge.graph.terms.ref(mention.terms[0])),
            knowledge.entities.roles(mention.terms[0]),
        )
        return Argument(term, "name", mention.mask, (factor,), factor.score, roles, mention.terms)
    shared: Counter[int] = Counter()
    for member in mention.terms:
        shared.update(knowledge.entities.roles(member))
    return Argument(n.Named(mention.family), "family", mention.mask, (factor,), factor.score, shared)


def _best_triggers(
    prior: Callable[[int], Factor],
    wordings: Sequence[tuple[Trigger, Factor]],
    arguments: Sequence[Argument],
    leftovers: Leftovers,
    limit: float,
) -> list[tuple[Trigger, Factor]]:
    present = {role // 2 for argument in arguments[:4] for role in argument.roles}
    rough = sorted(
        (
            leftovers.regret(t.mask, f.score + prior(t.relation).score)
            + _ABSENT_RELATION * (t.relation not in present),
            at,
        )
        for at, (t, f) in enumerate(wordings)
    )
    scored = []
    judged: dict[int, set[int]] = {}
    for regret, at in rough:
        trigger, factor = wordings[at]
        relations = judged.setdefault(trigger.head, set())
        if regret < limit + 2 and (trigger.relation in relations or len(relations) < _TRIGGERS_A_WORD):
            relations.add(trigger.relation)
            alone, with_relation = (leftovers.weigh(trigger.mask, r)[1] for r in ((), (trigger.relation,)))
            scored.append((regret + alone - with_relation, trigger, factor))
    kept: dict[tuple[object, ...], tuple[float, Trigger, Factor]] = {}
    words: Counter[int] = Counter()
    for regret, trigger, factor in sorted(scored, key=lambda entry: entry[0]):
        key = (trigger.relation, trigger.mask, trigger.side, trigger.aspect, trigger.form == "noun")
        if regret < limit + 1 and key not in kept and words[trigger.head] < _TRIGGERS_A_WORD:
            kept[key] = regret + 0.5 * words[trigger.head], trigger, factor
            words[trigger.head] += 1
    ranked = sorted(kept.values(), key=lambda entry: entry[0])[:_TRIGGERS]
    return [(trigger, factor) for _, trigger, factor in ranked]
