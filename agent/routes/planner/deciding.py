"""Decides, from the verifier's verdicts, whether to answer, to offer readings, or to decline."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from agent.answering.offers import MOST_OFFERS, Query, offer
from agent.routes.planner import outcomes
from agent.routes.planner.alignment import candidate
from agent.routes.planner.cycles import filtered
from agent.routes.planner.guards import dropped
from agent.routes.planner.search import Reading
from agent.routes.planner.workspace import Workspace
from agent.understanding.decision import Choice, Decision
from agent.understanding.unmatched import nearest
from agent.verification.learned import doubts
from agent.verification.learned.alignment import Candidate
from agent.verification.learned.claims import Claim
from agent.verification.learned.judge import Verdict, Verifier
from retriever.linking.tokens import mask_of, union
from retriever.plan import nodes as n
from retriever.plan.printer import to_text
from retriever.timex.cycles import Cycle

THRESHOLD = 0.64
"""The confidence below which a reading is not given as the answer."""
SURE = 0.9
"""From this confidence on, no model need look at the answer. docs/benchmarks.md has how often it is right."""
_FAMILIAR_THRESHOLD = 0.3
"""For a trained planner, where all the words are such as it was trained on."""
_EMPTY_THRESHOLD = 0.4
"""For a reading that finds nothing and has no word in doubt. The search marks it down for being empty."""
_PRIOR_TO_ASK = 0.045
"""Rival names lower the search's estimate, so little of it is needed to ask which is meant."""
_PRIOR_TO_OFFER = 0.02
_PRIOR_OF_A_RIVAL = 0.2
_READINGS_TRIED = 8


class _Judged(NamedTuple):
    candidate: Candidate
    verdict: Verdict
    is_refused: bool


class Decider:
    """For one question. `text` is the question as it was asked, with its `cycles`."""

    def __init__(
        self,
        space: Workspace,
        ranked: Sequence[Reading],
        threshold: float | None,
        text: str | None = None,
        cycles: Sequence[Cycle] = (),
    ) -> None:
        self._space, self._ranked, self._threshold, self._cycles = space, ranked, threshold, cycles
        self._question, self._graph = space.question, space.knowledge.graph
        self._text = text or space.question.text
        self._verifier = Verifier(space.knowledge, space.question)
        self._judged = cache(self._judge)

    def _judge(self, at: int) -> _Judged:
        read = candidate(self._space, self._ranked, at)
        verdict = self._verifier.judge(read)
        if passed_over := dropped(self._space, self._ranked[at]):
            others = [claim for claim in verdict.doubts if not claim.tokens & passed_over]
            verdict = Verdict(0.0, [Claim("left", passed_over, (), []), *others])
        return _Judged(read, verdict, bool(passed_over))

    def accepts(self) -> bool:
        """Whether the best reading may be given as the answer."""
        if not self._ranked or self._judged(0).is_refused:
            return False
        read, verdict, _ = self._judged(0)
        if self._threshold is not None:
            return not self._threshold or (not verdict.is_a_guess and verdict.confidence >= self._threshold)
        if verdict.is_familiar:
            return verdict.confidence >= _FAMILIAR_THRESHOLD
        says_nothing = read.is_empty and not isinstance(read.plan, n.Truth | n.Count)
        return not verdict.is_a_guess and verdict.confidence >= (
            _EMPTY_THRESHOLD if says_nothing else THRESHOLD
        )

    def decision(self) -> Decision:
        space, ranked = self._space, self._ranked
        if not ranked:
            return self._declined(0.0, outcomes.unlinked(space), ())
        read, verdict, is_refused = self._judged(0)
        confidence = verdict.confidence
        if not is_refused and read.prior > _PRIOR_TO_ASK:
            choices = outcomes.date_choices(space, ranked[0]) or outcomes.choices(space, ranked)
            if choices:
                return Decision("ambiguous", confidence, choices=tuple(choices))
        if (plan := filtered(space.knowledge, read.plan, self._cycles)) is None:
            words = tuple(self._text[cycle.start : cycle.end] for cycle in self._cycles)
            return Decision("not_understood", 0.0, unplaced=words)
        if self.accepts():
            notes = tuple(doubts.corrections(self._graph, self._question, read))
            return Decision("planned", confidence, plan, notes=notes, is_sure=confidence >= SURE)
        offered = list(islice(self._worth_offering(), MOST_OFFERS))
        offers = tuple(self._offer(*each) for each in offered)
        fitting = [
            own for own, _ in offered if not own.verdict.doubts and own.candidate.prior >= _PRIOR_OF_A_RIVAL
        ]
        if len(fitting) > 1 and fitting[0].candidate is read:
            return Decision("ambiguous", confidence, choices=offers)
        return self._declined(confidence, doubts.unmatched(read, verdict.doubts), offers)

    def _declined(self, confidence: float, mask: int, offers: tuple[Choice, ...]) -> Decision:
        question = self._question
        mask |= union(time.mask for time in question.times if mask >> time.head & 1)
        words = mask_of(at for at, token in enumerate(question.tokens) if token.folded)
        unplaced = doubts.stretches(question, mask & words)
        near = tuple(nearest(self._space.knowledge, unplaced))
        return Decision("not_understood", confidence, choices=offers, unplaced=tuple(unplaced), nearest=near)

    def _worth_offering(self) -> Iterator[tuple[_Judged, n.Plan]]:
        """The best readings that rest on some words of the question and find something, each result once."""
        seen: list[set[str]] = []
        for at, reading in enumerate(self._ranked[:_READINGS_TRIED]):
            clause = reading.clause
            is_grounded = (
                reading.names or clause.carried or (clause.trigger and clause.trigger.form != "loose")
            )
            plan = filtered(self._space.knowledge, reading.plan, self._cycles)
            answers = set(self._space.session.answers(plan)) if plan and is_grounded else set()
            if plan and answers and answers not in seen and (reading.size or not at):
                seen.append(answers)
                judged = self._judged(at)
                # Any list could also be counted, or asked about with yes or no.
                is_recast = reading.head.kind != self._ranked[0].head.kind and not reading.head.mask
                least = _PRIOR_OF_A_RIVAL if is_recast else _PRIOR_TO_OFFER
                if judged.candidate.prior >= least and not (at and judged.is_refused):
                    yield judged, plan

    def _offer(self, judged: _Judged, plan: n.Plan) -> Choice:
        hint = doubts.assumptions(self._graph, self._question, judged.verdict.doubts)
        reading = self._space.session.run(plan, 1).reading
        return offer(self._text, Query("plan", to_text(plan)), reading, hint)
