"""Puts what a reading assumed into words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from agent.understanding.question import Question
from agent.verification.learned.alignment import Candidate
from agent.verification.learned.claims import Claim
from retriever.graph import Graph
from retriever.linking.tokens import first_of, last_of, positions, union

_NO_DOUBT = "one of several ways to read the question"


def stretches(question: Question, mask: int) -> list[str]:
    """The tokens as they were written, with those that stand together as one."""
    runs: list[list[int]] = []
    for at in positions(mask):
        between = [token.word for token in question.tokens[runs[-1][-1] + 1 : at]] if runs else None
        if between is not None and set(between) <= {"of", "-", "a", "an", "the"}:
            runs[-1].append(at)
        else:
            runs.append([at])
    return [question.text[question.tokens[run[0]].start : question.tokens[run[-1]].end] for run in runs]


def unmatched(candidate: Candidate, doubts: Sequence[Claim]) -> int:
    """The words in doubt. A modifier comes with its noun: the data has a mayor, but no "deputy mayor"."""
    mask = union(claim.tokens for claim in doubts)
    left = union(claim.tokens for claim in doubts if "left: content True" in claim.signals)
    nouns = (part.tokens for part in candidate.parts if "as noun" in part.signals)
    return mask | union(noun for noun in nouns if left << 1 >> first_of(noun) & 1)


def assumptions(graph: Graph, question: Question, doubts: Sequence[Claim]) -> str:
    said = list(_substitutions(graph, question, doubts))
    if left := stretches(question, union(claim.tokens for claim in doubts if claim.subject == "left")):
        said.insert(0, "leaves out " + ", ".join(f'"{words}"' for words in left))
    return "; ".join(dict.fromkeys(said)) or _NO_DOUBT


def _substitutions(graph: Graph, question: Question, doubts: Sequence[Claim]) -> Iterator[str]:
    worded = {claim.ids for claim in doubts if claim.subject == "wording"}
    for claim in doubts:
        if claim.subject == "wording":
            yield f'takes "{_written(question, claim.tokens)}" to mean "{graph.relations.name(claim.ids[0])}"'
        elif claim.subject == "name":
            meant = graph.terms.name(claim.ids[0]) if claim.ids else "a name"
            yield f'takes "{_written(question, claim.tokens)}" to mean {meant}'
        elif claim.subject == "relation" and claim.ids not in worded:
            yield f'assumes "{graph.relations.name(claim.ids[0])}"'


def corrections(graph: Graph, question: Question, candidate: Candidate) -> list[str]:
    """A note for each name that was taken for a slip of the keys."""
    return [
        f'"{_written(question, part.tokens)}" was read as {graph.terms.name(part.ids[0])}'
        for part in candidate.parts
        if part.role == "name" and part.ids and any(s.startswith("by typo") for s in part.signals)
    ]


def _written(question: Question, mask: int) -> str:
    return question.text[question.tokens[first_of(mask)].start : question.tokens[last_of(mask)].end]
