"""The link step: a question's likeliest mentions and triggers, scored."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from agent.planner.clause import Argument
from agent.planner.context import Context, pronoun_arguments, recalled_times
from agent.planner.knowledge import Knowledge
from agent.planner.leftovers import Leftovers
from agent.planner.question import Question
from agent.planner.weights import Factor
from indices.errors import InputError
from retriever.lexicon.words import is_participle
from retriever.linking.mentions import Mention
from retriever.linking.relations import Trigger
from retriever.linking.tokens import positions
from retriever.plan import nodes as n

_ARGUMENTS = 16
_ARGUMENTS_A_SPAN = 5
_TRIGGERS = 22
_TRIGGERS_A_WORD = 6
_MARGIN = 7.0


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
    guide: Guide | None = None


def link(
    knowledge: Knowledge,
    question: Question,
    context: Context,
    pick: Sequence[str],
    guide: Guide | None = None,
) -> Linked:
    question = replace(question, times=[*question.times, *recalled_times(question, context)])
    timed = sum(time.mask for time in question.times)
    free = (1 << len(question.tokens)) - 1 & ~timed
    mentions = _picked(knowledge, knowledge.entities.link(question.tokens), pick)
    triggers = [*knowledge.relations.link(question.tokens, free), *_learned(knowledge, question, free, guide)]
    pronouns = list(pronoun_arguments(knowledge, question, context))
    leftovers = Leftovers(knowledge, question, mentions, triggers, sum({p.mask for p in pronouns}))
    if guide:
        mentions = [m for m in mentions if (guide.families if m.family else m.terms[0] in guide.terms)]
        triggers = [trigger for trigger in triggers if trigger.relation in guide.relations]
    arguments = _best_arguments(knowledge, question, mentions, leftovers) + pronouns
    return Linked(
        question,
        context,
        arguments,
        _best_triggers(knowledge, question, triggers, leftovers),
        leftovers,
        guide,
    )


def _picked(knowledge: Knowledge, mentions: list[Mention], pick: Sequence[str]) -> list[Mention]:
    """Drops the rivals of the terms that the user picked."""
    picked: set[int] = set()
    for ref in pick:
        if not (terms := knowledge.graph.terms.find(ref)):
            raise InputError(f"The pick {ref!r} is not in the graph. Give the id of one of the choices.")
        picked.update(terms)
    named = {m.mask for m in mentions if "shape exact" in m.signals and m.terms[0] not in picked}
    settled = {
        m.mask for m in mentions if not m.family and m.terms[0] in picked and "shape alike" not in m.signals
    }
    # Part of a longer name that is spelled out is no mention of the pick.
    settled = {mask for mask in settled if not any(mask & other == mask != other for other in named)}
    return [m for m in mentions if m.mask not in settled or (not m.family and m.terms[0] in picked)]


def _learned(knowledge: Knowledge, question: Question, free: int, guide: Guide | None) -> Iterator[Trigger]:
    said = {token.root for token in question.tokens}
    for at in positions(free):
        token = question.tokens[at]
        if token.content and not token.capital:
            for relation in guide.relations if guide else knowledge.learned.get(token.lemma, ()):
                yield knowledge.relations.loose(question.tokens, at, relation, said)


def _best_arguments(
    knowledge: Knowledge, question: Question, mentions: Sequence[Mention], leftovers: Leftovers
) -> list[Argument]:
    nothing = leftovers.cost(0, ())
    scored = []
    for mention in mentions:
        clash = [
            f"name in time|{t.relation}|{t.mask >> t.head == 1}"
            for t in question.times
            if mention.mask >> t.head & 1
        ]
        factor = knowledge.weights.factor((*mention.signals, *clash), mention.wordings)
        scored.append((factor.score + leftovers.cost(mention.mask, ()) - nothing, factor, mention))
    scored.sort(key=lambda entry: -entry[0])
    kept: dict[tuple[int, tuple[int, ...]], tuple[float, Argument]] = {}
    spans: Counter[int] = Counter()
    for gain, factor, mention in scored:
        outdone = any(
            mask & mention.mask == mention.mask and g > gain + _MARGIN for (mask, _), (g, _) in kept.items()
        )
        if outdone or spans[mention.mask] >= _ARGUMENTS_A_SPAN or (mention.mask, mention.terms) in kept:
            continue
        spans[mention.mask] += 1
        roles: Counter[int] = Counter()
        for term in mention.terms:
            roles.update(knowledge.entities.roles(term))
        if mention.family:
            argument = Argument(
                n.Named(mention.family), "family", mention.mask, (factor,), factor.score, roles
            )
        else:
            term_plan = n.Term(knowledge.graph.terms.ref(mention.terms[0]))
            argument = Argument(
                term_plan, "name", mention.mask, (factor,), factor.score, roles, mention.terms
            )
        kept[mention.mask, mention.terms] = gain, argument
    # Each stretch of the question keeps its best reading before any keeps a second.
    ranked, seen = [], list[int]()
    for gain, argument in kept.values():
        ranked.append((gain - 2.0 * sum(bool(mask & argument.mask) for mask in seen), argument))
        seen.append(argument.mask)
    return [argument for _, argument in sorted(ranked, key=lambda entry: -entry[0])[:_ARGUMENTS]]


def _best_triggers(
    knowledge: Knowledge, question: Question, triggers: Sequence[Trigger], leftovers: Leftovers
) -> list[tuple[Trigger, Factor]]:
    scored = []
    for trigger in triggers:
        token = question.tokens[trigger.head]
        before = question.tokens[trigger.head - 1] if trigger.head else None
        lead = "start" if before is None else "word" if before.content else before.word
        ending = (
            "ed"
            if is_participle(token.word)
            else "ing"
            if token.word.endswith("ing")
            else token.word[-1] == "s"
        )
        signals = [*trigger.signals, f"trigger {token.case}", f"trigger {trigger.form}|{lead}"]
        signals += [f"trigger {trigger.form}|{ending}", f"trigger word {token.lemma}"]
        ref = knowledge.refs[trigger.relation]
        wordings = [f"word {question.tokens[at].lemma}|{ref}" for at in positions(trigger.mask)]
        factor = knowledge.weights.factor(signals, wordings)
        total = factor.score + knowledge.prior(trigger.relation).score
        scored.append((total + leftovers.cost(trigger.mask, (trigger.relation,)), trigger, factor))
    scored.sort(key=lambda entry: -entry[0])
    kept: dict[tuple[object, ...], tuple[float, Trigger, Factor]] = {}
    words: Counter[int] = Counter()
    for total, trigger, factor in scored:
        key = (trigger.relation, trigger.head, trigger.side, trigger.aspect, trigger.form == "noun")
        if key not in kept and words[trigger.head] < _TRIGGERS_A_WORD:
            kept[key] = total - words[trigger.head], trigger, factor
            words[trigger.head] += 1
    return [
        (trigger, factor) for _, trigger, factor in sorted(kept.values(), key=lambda e: -e[0])[:_TRIGGERS]
    ]
