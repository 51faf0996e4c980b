"""Notices a model that went on from a faithful query, just because its result was empty."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from agent.answering.answer import Answer
from agent.answering.offers import query_of
from agent.verification.claims import Claims
from agent.verification.queries import Verifier
from indices.errors import InputError
from indices.text import fold


def loosened(verifier: Verifier, final: Claims, results: Sequence[Answer]) -> Answer | None:
    """An earlier empty result whose query the final one loosens: by another relation, or by a lost value."""
    for result in results:
        if result.status == "no_facts" and (query := query_of(result)):
            # A query that fails its checks was a slip or a probe.
            with suppress(InputError):
                empty, first, _ = verifier.verify(query)
                has_other_relations = bool(first.relations) and final.relations != first.relations
                if has_other_relations or _values(final) < _values(first):
                    return empty
    return None


def _values(claims: Claims) -> set[str]:
    return {fold(constant.text) for constant in claims.constants} | (claims.digit_runs - {"0", "1"})
