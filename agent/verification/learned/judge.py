"""Judges a candidate against its question: how likely it is right, and which of its claims are in doubt."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agent.understanding.knowledge import Knowledge
from agent.understanding.question import Question
from agent.verification.learned.alignment import BY_SCHEMA, Candidate
from agent.verification.learned.claims import Claim, Wording, claims
from agent.verification.learned.network import evidence, load
from indices.encoder import DEFAULT_ENCODER
from retriever.linking.tokens import positions

_DOUBTFUL = 0.2
"""The chance of failing from which a claim is named as a doubt."""
_GUESS = 0.32
"""The chance of failing from which a claim about words makes the reading a guess."""
_SETTLED = 6.0
"""The log-odds of a claim that the user has vouched for."""


class Verdict(NamedTuple):
    confidence: float
    doubts: Sequence[Claim]
    """The worst first."""
    is_a_guess: bool = False
    """Whether some word may well mean more than the plan says, however likely the plan is otherwise."""
    is_familiar: bool = False
    """Whether the planner was trained on such words, so that the confidence is its own."""


class Verifier:
    """For one question."""

    def __init__(self, knowledge: Knowledge, question: Question) -> None:
        self._knowledge = knowledge
        self._wording = Wording(knowledge, question)

    def judge(self, candidate: Candidate) -> Verdict:
        network, made = load(), claims(self._wording, candidate)
        vectors = None
        if self._knowledge.graph.encoder.name == DEFAULT_ENCODER:
            vectors = np.stack([self._wording.own_vector(claim.tokens) for claim in made])
        log_odds = network.log_odds([claim.signals for claim in made], vectors)
        settled = np.array([self._is_settled(claim) for claim in made])
        log_odds[settled] = _SETTLED
        risks = 1 / (1 + np.exp(np.minimum(log_odds, 50)))
        doubts = [made[at] for at in np.argsort(-risks, kind="stable") if risks[at] >= _DOUBTFUL]
        worst = max(
            (float(risks[at]) for at, claim in enumerate(made) if self._is_worded(claim)), default=0.0
        )
        if self._knowledge.weights.adapted and worst < _GUESS:
            return Verdict(candidate.prior, (), is_familiar=True)
        logit = float(evidence(log_odds, candidate.prior) @ network.calibration)
        return Verdict(float(1 / (1 + np.exp(-logit))), doubts, worst >= _GUESS)

    def _is_worded(self, claim: Claim) -> bool:
        """A preposition that stands for a relation, as in "Who is in Sales?", is too slight to mislead."""
        return bool(claim.tokens & self._wording.content if claim.subject == "wording" else claim.tokens)

    def _is_settled(self, claim: Claim) -> bool:
        """What the user taught is not in doubt, nor are the words of the questions that they trained on."""
        if any(f"{claim.subject}: {signal}" in claim.signals for signal in ("taught", BY_SCHEMA)):
            return True
        tokens = [self._wording.tokens[at] for at in positions(claim.tokens)]
        if not (self._knowledge.weights.adapted and tokens):
            return False
        if claim.subject == "name":
            return not any(signal.startswith("name: by typo") for signal in claim.signals)
        return all(not token.content or token.lemma in self._knowledge.familiar for token in tokens)
