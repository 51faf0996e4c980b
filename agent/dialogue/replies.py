"""The answers to "why?" and "what can I ask?"."""

from __future__ import annotations

from collections.abc import Sequence

from agent.answering.answer import Answer
from agent.answering.declines import refused
from agent.answering.wording import counted, grounds, sentence


def explanation(message: str, answer: Answer | None) -> Answer:
    """The earlier answer with its evidence, worded as a reason."""
    if answer is None:
        return refused(message, "There is no earlier answer to explain.")
    if answer.reading is None:
        return answer.model_copy(update={"question": message})
    reading = sentence(f"I read the question as: {answer.reading}")
    if answer.evidence_total:
        reason = f"The answer rests on {counted(answer.evidence_total, 'fact', 'facts')}."
    elif answer.predictions:
        first = answer.predictions[0]
        reason = sentence(f"No answer is known. {first.answer} is predicted from {grounds(first)}")
    else:
        reason = "No fact in the graph fits that."
    return answer.model_copy(update={"question": message, "text": f"{reading} {reason}"})


def suggestions(message: str, examples: Sequence[str]) -> Answer:
    if not examples:
        return refused(message, "I have no example questions for this graph.")
    return Answer(
        question=message,
        status="answered",
        answers=list(examples),
        answer_ids=list(examples),
        text="\n".join(["You can ask, for example:", *(f"- {example}" for example in examples)]),
        confidence=1.0,
    )
