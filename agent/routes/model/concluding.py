"""Judges the reply by which a model ends: it is an answer, an offer or a decline, or it is sent back."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from agent.answering import declines
from agent.answering.answer import Answer
from agent.answering.offers import MOST_OFFERS, Language, Query, offer_of, query_of
from agent.llm.messages import Reply
from agent.resources import Resources
from agent.routes.model import settling
from agent.routes.model.endings import ENDINGS, Decline, FinalAnswer, Offer
from agent.routes.model.guide import UNKNOWN
from agent.routes.model.loop import Loop
from agent.routes.model.replies import JunkError, read_query
from agent.routes.protocol import Attempt, Draft
from agent.tools.calling import read_arguments
from agent.understanding.decision import Choice
from agent.understanding.turn import Turn
from agent.verification.errors import DoubtError, RefusedError, UnfaithfulError
from agent.verification.loosening import loosened
from agent.verification.meanings import quoted_from
from agent.verification.queries import Verifier
from indices.errors import InputError
from retriever.graph import TimeLimitError

MAX_REFUSALS = 3

_NO_QUERY = "The model replied with no query that can be read. Try it with `tkgqa check-model`."

_log = logging.getLogger("agent.llm.planner")


class Concluder:
    """For one question. `local` is the local planner's attempt, and `route` the name that a decline gets."""

    def __init__(
        self,
        resources: Resources,
        turn: Turn,
        languages: Sequence[Language],
        local: Attempt | None,
        route: str,
    ) -> None:
        self._resources, self._turn, self._languages = resources, turn, languages
        self._local, self._route = local, route
        self._verifier = Verifier(resources, turn)

    def conclude(self, loop: Loop) -> Draft:
        assert loop.ending is not None
        query = None
        try:
            ending = _read(loop.ending)
            if isinstance(ending, Offer):
                return self._offered(ending, loop)
            if isinstance(ending, Decline):
                return self._declined(ending.words)
            if (query := self._query(ending, loop)) is None:
                return self._declined(())
            return self._answered(ending, query, loop)
        except InputError as error:
            return self._refused(error, query, loop)

    def _query(self, ending: FinalAnswer, loop: Loop) -> Query | None:
        if ending.query.strip() or not ending.result:
            return self._parsed(ending.query)
        if not 0 < ending.result <= len(loop.results) or not (
            query := query_of(loop.results[ending.result - 1])
        ):
            raise RefusedError(f"There is no result {ending.result} with a query.")
        return query

    def _parsed(self, text: str) -> Query | None:
        graph, depth = self._resources.graph, self._resources.settings.max_plan_depth
        return read_query(text, self._languages, depth, lambda: graph.rdf.prefixes)

    def _answered(self, ending: FinalAnswer, query: Query, loop: Loop) -> Draft:
        answer, claims, is_assumed = self._verifier.verify(query, ending.meanings, query in loop.doubted)
        if answer.status == "ambiguous":
            return Attempt(answer=answer.model_copy(update={"route": self._route}), is_final=True)
        if not ending.query.strip() and (named := loop.results[ending.result - 1]).predictions:
            return Attempt(answer=named.model_copy(update={"question": self._turn.text}), is_final=True)
        if answer.answers and (empty := loosened(self._verifier, claims, loop.results)):
            hint = "it asks for something else than the first reading, which found nothing"
            return self._with_offers(
                "The data has nothing for the question as the model first read it.",
                [*offer_of(answer, hint), *offer_of(empty, "it finds nothing")],
            )
        if not loop.may_lead:
            return self._with_offers(settling.UNFIT, offer_of(answer, "the model's reading"))
        has_a_step = loop.steps < self._resources.settings.max_model_steps
        if has_a_step and not loop.has_seen_rival and (rival := settling.rival(answer, self._local)):
            return replace(loop.told(rival), has_seen_rival=True)
        return settling.settled(answer, self._local, is_assumed)

    def _offered(self, offer: Offer, loop: Loop) -> Attempt:
        """Readings that all keep to the question make it `ambiguous`."""
        found: list[tuple[Answer, str]] = []
        for reading in offer.readings[:MOST_OFFERS]:
            if (query := self._parsed(reading.query)) is None:
                continue
            try:
                answer, hint = self._verifier.verify(query, insists=True).answer, ""
            except UnfaithfulError as error:
                answer, hint = self._verifier.offered(query), error.hint
            if places := quoted_from(self._turn, reading.ignores):
                hint = f'it does not keep to "{self._turn.question.written(places)}"'
            found.append((answer, hint or "a near reading" * bool(reading.ignores)))
        fitting = [answer for answer, hint in found if not hint]
        if len(fitting) > 1 and loop.may_lead:
            if all(settling.agree(fitting[0], other) for other in fitting):
                return settling.settled(fitting[0], self._local, is_assumed=False)
            choices = [choice for answer in fitting for choice in offer_of(answer, "")]
            return Attempt(
                answer=declines.several_readings(self._turn.text, choices, self._route), is_final=True
            )
        choices = [choice for answer, hint in found for choice in offer_of(answer, hint)]
        return self._declined([reading.ignores for reading in offer.readings], choices)

    def _declined(self, phrases: Sequence[str], choices: Sequence[Choice] = ()) -> Attempt:
        quoted = (quoted_from(self._turn, phrase) for phrase in phrases)
        words = list(dict.fromkeys(self._turn.question.written(places) for places in quoted if places))
        attempt = self._with_offers(declines.lacking(words), choices, words)
        return replace(attempt, is_final=bool(words or choices))

    def _with_offers(self, cause: str, choices: Sequence[Choice], unplaced: Sequence[str] = ()) -> Attempt:
        return settling.declined(self._turn, self._local, cause, self._route, choices, unplaced)

    def _refused(self, error: InputError, query: Query | None, loop: Loop) -> Draft:
        assert loop.ending is not None
        sent = " ".join([loop.ending.content, *(call.arguments for call in loop.ending.tool_calls)])
        _log.debug("Refused the reply %r: %r", sent, error)
        has_a_step = loop.steps < self._resources.settings.max_model_steps
        if isinstance(error, DoubtError) and query and has_a_step:
            return replace(loop.told(str(error)), doubted=loop.doubted | {query})
        if sent not in loop.refused and len(loop.refused) + 1 < MAX_REFUSALS and has_a_step:
            remedy = (
                "Mend it, or call cannot_answer."
                if loop.ending.tool_calls
                else f"Reply with only the corrected query, or {UNKNOWN}."
            )
            return replace(loop.told(f"{error}\n{remedy}"), refused=(*loop.refused, sent))
        choices: list[Choice] = []
        if isinstance(error, UnfaithfulError) and query:
            with suppress(InputError):
                choices = offer_of(self._verifier.offered(query), error.hint)
        unplaced = self._turn.links.hints.unplaced if choices and self._resources.has_own_facts else ()
        return settling.failed(self._turn, self._local, _cause(error, query), self._route, choices, unplaced)


def _read(reply: Reply) -> FinalAnswer | Offer | Decline:
    if not reply.tool_calls:
        return FinalAnswer(query=reply.content or "?")
    if (call := reply.tool_calls[0]).name not in ENDINGS:
        raise JunkError("There is no such tool.")
    ending: FinalAnswer | Offer | Decline = read_arguments(call, ENDINGS[call.name])
    return ending


def _cause(error: InputError, query: Query | None) -> str:
    """For the user. The message of an engine may quote what the model made up."""
    if isinstance(error, RefusedError):
        return error.cause
    if query is None:
        return _NO_QUERY
    is_ours = isinstance(error, TimeLimitError) or "--" in str(error)
    return (
        f"The model's query was not run. {error}"
        if is_ours
        else "The model's query was not run: it is faulty or refused."
    )
