"""Questions made unanswerable, so that a planner trained on answers keeps the ability to say no."""

from __future__ import annotations

from dataclasses import replace
from random import Random

from agent.routes.planner.search import Reading
from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import ENDS
from retriever.linking.tokens import first_of, last_of
from retriever.plan import nodes as n
from retriever.plan.walk import replaced, walk
from training.planner.example import Example

_TRIES = 8


def _reworded(space: Workspace, first: int, last: int, text: str) -> str:
    question = space.question
    return question.text[: question.tokens[first].start] + text + question.text[question.tokens[last].end :]


def _emptied(
    space: Workspace, example: Example, reading: Reading, old: n.Plan, new: n.Plan
) -> Example | None:
    plan = replaced(reading.plan, old, new)
    sought = plan.items if isinstance(plan, n.Count | n.Exists) else plan
    return None if space.session.size(sought) else replace(example, answers=(), plan=plan)


def other_date(space: Workspace, example: Example, reading: Reading, random: Random) -> Example | None:
    """The question about a time at which nothing of the kind happened."""
    used = set(walk(reading.plan))
    for phrase in space.question.times:
        if phrase.relation == "in" and isinstance(phrase.times, n.Date) and phrase.times in used:
            time = phrase.times.time
            for _ in range(_TRIES):
                other = time.shift(random.choice((-1, 1)) * random.randint(1, 40), time.precision)
                if spoiled := _emptied(space, example, reading, phrase.times, n.Date(other)):
                    text = _reworded(space, first_of(phrase.mask), last_of(phrase.mask), f"in {other}")
                    return replace(spoiled, question=text)
    return None


def other_name(space: Workspace, example: Example, reading: Reading, random: Random) -> Example | None:
    """The question about something else of the same kind, of which the graph holds no such fact."""
    clause, terms = reading.clause, space.knowledge.graph.terms
    named = [(end, argument) for end, argument in clause.arguments if argument.kind == "name"]
    if not named:
        return None
    end, name = random.choice(named)
    role = 2 * clause.relation + end if random.random() < 0.5 else random.choice(sorted(name.roles))
    peers = space.session.term_ids(
        n.Ends(ENDS[role % 2], n.Match(None, (space.knowledge.refs[role // 2],), None))
    )
    for _ in range(_TRIES):
        other = int(random.choice(peers))
        if spoiled := _emptied(space, example, reading, name.terms, n.Term(terms.ref(other))):
            text = _reworded(space, first_of(name.mask), last_of(name.mask), terms.name(other))
            return replace(spoiled, question=text)
    return None


def unknown_name(space: Workspace, example: Example, reading: Reading, random: Random) -> Example | None:
    """The question with a name that the graph lacks, though it may share words with names that it has."""
    named = [name for name in reading.names if name.kind == "name" and name.mask]
    if not named:
        return None
    name, graph = random.choice(named), space.knowledge.graph
    words = (
        graph.names.spelling(random.randrange(len(graph.names.folded)))
        .replace("(", "")
        .replace(")", "")
        .split()[:3]
    )
    syllables = (
        random.choice("bdfgklmnprstvz") + random.choice("aeiou") + random.choice("lnrs") for _ in range(3)
    )
    rarest = max(range(len(words)), key=lambda at: space.knowledge.entities.words.weight(words[at].lower()))
    words[rarest] = "".join(syllables).title()
    text = _reworded(space, first_of(name.mask), last_of(name.mask), " ".join(words))
    return replace(
        example, question=text.lower() if example.question.islower() else text, answers=(), plan=None
    )
