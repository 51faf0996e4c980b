"""Asks a language model for the plan of a question that the local planner is unsure of."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import replace

from agent.llm.client import ModelClient
from agent.llm.fidelity import Fidelity
from agent.llm.grounding import ground
from agent.llm.language import GRAMMAR, GUIDE, UNKNOWN
from agent.llm.prompt import MAX_HISTORY, Prompter
from agent.llm.quoting import Message, Spellings, defused
from agent.llm.reply import read_plan
from agent.settings import Settings
from agent.understanding.decision import Decision
from indices.errors import InputError
from indices.time.value import Time
from retriever.graph import Graph, Session, TimeLimitError

MAX_ATTEMPTS = 3
CONFIDENCE = 0.5
"""A model gives no calibrated confidence, so every plan that passes the checks gets this one."""

_MAX_TOKENS = 300
_QUOTED_BACK = 600

_log = logging.getLogger(__name__)


class ModelPlanner:
    """Thread-safe. A model's mistakes are fed back to it; a broken server raises ModelServerError."""

    def __init__(self, graph: Graph, settings: Settings, client: ModelClient | None = None) -> None:
        self._graph = graph
        self._settings = settings
        self._client = client or ModelClient(settings)
        self._prompter = Prompter(graph)

    def plan(
        self, question: str, history: Sequence[str], as_of: Time, hints: Decision, session: Session
    ) -> Decision:
        """`hints` is the local planner's decision. Whether a plan finds anything has no bearing on it."""
        history = history[-MAX_HISTORY:]
        fidelity, spellings = Fidelity(self._graph, question, history, as_of, hints), Spellings()
        prompt = self._prompter.write(question, history, fidelity.times, hints, spellings)
        messages: list[Message] = [
            {"role": "system", "content": GUIDE},
            {"role": "user", "content": prompt},
        ]
        replies: list[str] = []
        while len(replies) < MAX_ATTEMPTS:
            reply = self._client.complete(
                messages,
                model=self._settings.planner_model,
                max_tokens=_MAX_TOKENS,
                grammar=GRAMMAR,
                check_stop=session.check_stop,
            )
            try:
                plan = read_plan(reply, self._settings.max_plan_depth)
                if plan is None:
                    break
                plan = ground(plan, self._graph, spellings)
                fidelity.check(plan)
                if choices := fidelity.choices(plan):
                    return replace(hints, outcome="ambiguous", plan=None, choices=choices)
                session.size(plan)
            except TimeLimitError:
                raise
            except InputError as error:
                _log.debug("Refused the reply %r: %r", reply, error)
                if reply in replies:
                    break
                replies.append(reply)
                messages += feedback(reply, error, "plan")
            else:
                return Decision(
                    "planned", CONFIDENCE, plan, entities=hints.entities, relations=hints.relations
                )
        return replace(hints, outcome="not_understood", plan=None, choices=())


def feedback(reply: str, error: InputError, noun: str) -> list[Message]:
    problem = defused(str(error)[:_QUOTED_BACK])
    return [
        {"role": "assistant", "content": defused(reply[:_QUOTED_BACK]) or "(nothing)"},
        {"role": "user", "content": f"{problem}\nReply with only the corrected {noun}, or {UNKNOWN}."},
    ]
