"""Asks a language model for the plan of a question that the local planner is unsure of."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from agent.llm.client import ModelClient
from agent.llm.date_check import check_dates
from agent.llm.grounding import ground
from agent.llm.language import GRAMMAR, GUIDE, UNKNOWN
from agent.llm.name_check import NameCheck
from agent.llm.prompt import MAX_HISTORY, Prompter
from agent.llm.quoting import Message, Spellings, defused
from agent.llm.reply import read_plan
from agent.planner.decision import Choice, Decision
from agent.settings import Settings
from indices.errors import InputError
from indices.text import fold
from indices.time.value import Time
from retriever.graph import Graph, Session, TimeLimitError
from retriever.plan import nodes as n
from retriever.plan.walk import walk
from retriever.timex.finder import TimeMention, find_times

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
        times, spellings = find_times(question, as_of), Spellings()
        messages: list[Message] = [
            {"role": "system", "content": GUIDE},
            {"role": "user", "content": self._prompter.write(question, history, times, hints, spellings)},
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
                self._check(plan, question, history, times, as_of, hints)
                if choices := self._choices(plan, question, hints):
                    return replace(hints, outcome="ambiguous", plan=None, choices=choices)
                session.size(plan)
            except TimeLimitError:
                raise
            except InputError as error:
                _log.debug("Refused the reply %r: %r", reply, error)
                if reply in replies:
                    break
                replies.append(reply)
                messages += _feedback(reply, error)
            else:
                return Decision(
                    "planned", CONFIDENCE, plan, entities=hints.entities, relations=hints.relations
                )
        return replace(hints, outcome="not_understood", plan=None, choices=())

    def _check(
        self,
        plan: n.Plan,
        question: str,
        history: Sequence[str],
        times: Sequence[TimeMention],
        as_of: Time,
        hints: Decision,
    ) -> None:
        names = [f" {fold(name)} " for name in self._names(plan)]
        asked, without_times = [], question
        for mention in times:
            written = f" {fold(question[mention.value_start : mention.end])} "
            if any(written in name for name in names):
                continue
            asked.append(mention)
            blank = " " * (mention.end - mention.start - 1)
            without_times = f"{without_times[: mention.start]}0{blank}{without_times[mention.end :]}"
        NameCheck(self._graph, without_times, history, hints).check(plan)
        earlier = [mention for mention in times if mention not in asked]
        for text in history:
            with suppress(InputError):
                earlier += find_times(text, as_of)
        check_dates(plan, asked, earlier, as_of)

    def _names(self, plan: n.Plan) -> list[str]:
        terms, nodes = self._graph.terms, list(walk(plan))
        refs = (node.ref for node in nodes if isinstance(node, n.Term))
        return [
            *(terms.name(term) for ref in refs for term in terms.find(ref)),
            *(node.words for node in nodes if isinstance(node, n.Named)),
            *(relation for node in nodes if isinstance(node, n.Match) for relation in node.relations),
        ]

    def _choices(self, plan: n.Plan, question: str, hints: Decision) -> tuple[Choice, ...]:
        """The namesakes that fit the plan equally. The model cannot know which one the user means."""
        graph, terms = self._graph, self._graph.terms
        for match in (node for node in walk(plan) if isinstance(node, n.Match)):
            relations = {graph.relations.find(ref) for ref in match.relations}
            for end in (end for end in (match.subject, match.object) if isinstance(end, n.Term)):
                chosen = terms.find(end.ref)[0]
                name = terms.name(chosen)
                if terms.key(chosen) != name and terms.key(chosen) in question.split():
                    continue
                rivals = [
                    term
                    for term in terms.find(name)
                    if term in hints.entities
                    and terms.kind(term) == terms.kind(chosen)
                    and any(not relations or role // 2 in relations for role in graph.roles(term))
                ]
                if len(rivals) > 1:
                    return tuple(Choice(terms.key(term), name, self._hint(term)) for term in rivals)
        return ()

    def _hint(self, term: int) -> str:
        counts = self._graph.roles(term)
        busiest = sorted(counts, key=lambda role: -counts[role])[:3]
        return ", ".join(f"{self._graph.relations.name(role // 2)} ({counts[role]})" for role in busiest)


def _feedback(reply: str, error: InputError) -> list[Message]:
    problem = defused(str(error)[:_QUOTED_BACK])
    return [
        {"role": "assistant", "content": defused(reply[:_QUOTED_BACK]) or "(nothing)"},
        {"role": "user", "content": f"{problem}\nReply with only the corrected plan, or {UNKNOWN}."},
    ]
