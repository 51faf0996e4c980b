"""What GRPO rewards in a reply. Each reward lies between 0 and 1."""

from __future__ import annotations

from collections.abc import Sequence

from agent.routes.read.reply import is_well_formed, read_reply
from training.reader.teachers import is_within


def format_reward(text: str) -> float:
    return float(is_well_formed(text))


def answer_reward(text: str, right: Sequence[str]) -> float:
    """The set F1 of its answers. Saying that there is none is right when the facts hold none."""
    if (reply := read_reply(text)) is None:
        return 0.0
    given = set(reply.answers)
    return 2 * len(given & set(right)) / (len(given) + len(set(right))) if given or right else 1.0


def grounding_reward(text: str, facts: Sequence[Sequence[str]], right: Sequence[str]) -> float:
    """The share of its answers that stand in a fact which it cites, times the share of citations so used."""
    if (reply := read_reply(text)) is None:
        return 0.0
    if not reply.answers or not reply.cited:
        return float(not reply.answers and not right)
    cited = [facts[number - 1] if 1 <= number <= len(facts) else () for number in reply.cited]
    backs = [[any(is_within(part, answer) for part in fact) for answer in reply.answers] for fact in cited]
    answers, citations = list(map(any, zip(*backs, strict=True))), list(map(any, backs))
    return sum(answers) / len(answers) * sum(citations) / len(citations)


def is_right(text: str, right: Sequence[str]) -> bool:
    """Hits@1."""
    reply = read_reply(text)
    return reply is not None and (reply.answers[0] in right if reply.answers else not right)
