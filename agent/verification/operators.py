"""Checks that a query has not dropped a word that changes the answer: a denial, an order or a count."""

from __future__ import annotations

import re
from collections.abc import Collection

from agent.answering.answer import Answer
from agent.understanding.cues import COMPARISONS as COMPARING_CUES
from agent.understanding.cues import DENIALS, Cue
from agent.understanding.turn import Turn
from agent.verification.claims import COMPARISONS, EXTREMES, Claims, Operation
from agent.verification.errors import UnfaithfulError
from retriever.linking.tokens import mask_of, positions, union

_DIRECTIONS: dict[str, tuple[Operation, ...]] = {
    **dict.fromkeys(("first", "shortest", "fewest"), ("least",)),
    **dict.fromkeys(("last", "longest", "most"), ("greatest",)),
    "nth": EXTREMES,
}
_NEIGHBOURS = ("before", "after", "succeed", "precede", "successor", "predecessor")
_SORTING = re.compile(r"\b(sort|rank|in (\w+ )?order|order(ed)? by|\w+st first)", re.IGNORECASE)


def check_operators(turn: Turn, claims: Claims, covered: Collection[int], has_paraphrase: bool) -> None:
    """`covered` are the tokens that names account for, as a heading does for "first name".

    In a table a denial or a place may be a value, such as "unpaid" or "Winner": that is `has_paraphrase`.
    """
    question = turn.question
    comparing = union(cue.mask for cue in question.cues if cue.kind in COMPARING_CUES)
    taken = mask_of(covered) | union(time.mask for time in question.times if time.relation != "number")
    by_value = claims.fact_plan is None and (has_paraphrase or bool(claims.figures))
    for cue in question.cues:
        if not cue.mask & ~taken:
            continue
        if cue.kind == "not" and cue.wording in DENIALS and not cue.mask & comparing:
            is_rhetorical = question.form == "yes/no" and cue.head <= 1
            is_kept = (
                is_rhetorical
                or by_value
                or _denies(claims)
                or (cue.wording.startswith("exc") and claims.has("others"))
            )
        elif cue.kind in _DIRECTIONS and cue.is_grammar and not cue.mask & comparing:
            is_several = any(own.mask & cue.mask << 1 for own in question.cues_of("number"))
            is_kept = _orders(turn, claims, cue) or (
                by_value and _may_be_a_value(claims, cue, has_paraphrase, is_several)
            )
        elif cue.kind == "number":
            is_kept = _keeps_number(turn, claims, cue, comparing)
        else:
            continue
        if not is_kept:
            raise _left_out(question.written(positions(cue.mask)))
    # The data may name successors itself: in a relation of that name, or in any column of a table.
    is_stated = not claims.relations or any(
        cue.mask & mask_of(covered) for cue in question.cues_of(*_NEIGHBOURS)
    )
    parts = turn.parts
    if parts and parts.link != "during" and not is_stated and not claims.has(*COMPARISONS, *EXTREMES):
        raise _left_out(f"{parts.joint} {parts.anchor}")


def check_count(turn: Turn, answer: Answer) -> None:
    """A question for a number is not answered by a list of names."""
    cells = [*answer.answers[:1], *(answer.table.rows[0] if answer.table and answer.table.rows else ())]
    has_number = any(character.isdigit() for cell in cells for character in str(cell).lstrip("-$€£")[:1])
    if turn.question.form == "how many" and cells and not has_number:
        raise UnfaithfulError(
            "The question asks how many, and the query gives no number.", "it does not count"
        )


def _denies(claims: Claims) -> bool:
    """ "Not before 2010" and "never more than once" need no negation."""
    return claims.has("negation", *COMPARISONS) or (claims.has("sorted") and "0" in claims.figures)


def _orders(turn: Turn, claims: Claims, cue: Cue) -> bool:
    question = turn.question
    directions = {_DIRECTIONS[own.kind] for own in question.cues_of(*_DIRECTIONS)}
    # "From most to least" asks for a list. "The first before her" may be the last of those.
    asks_a_list = len(directions) > 1 or bool(_SORTING.search(question.text))
    is_turned = len(directions) > 1 or bool(question.cues_of("before", "after", "ago", "age"))
    return claims.has(*(EXTREMES if is_turned else _DIRECTIONS[cue.kind])) or (
        asks_a_list and claims.has("sorted")
    )


def _may_be_a_value(claims: Claims, cue: Cue, has_paraphrase: bool, is_several: bool) -> bool:
    """As "second" may be the place 2, and "the first 6" those numbered up to 6."""
    place = {"first": "1", "nth": str(int(abs(cue.value)))}.get(cue.kind)
    return place is not None and (
        has_paraphrase or place in claims.digit_runs or (claims.has(*COMPARISONS) and is_several)
    )


def _keeps_number(turn: Turn, claims: Claims, cue: Cue, comparing: int) -> bool:
    """Any figure will do for a bound, whose unit may be converted. The 3 of "top 3" must be there."""
    if cue.value > 1 and cue.mask & comparing << 1:
        return bool(claims.figures)
    ranking = union(
        own.mask for own in turn.question.cues_of(*_DIRECTIONS) if own.wording in ("top", "bottom")
    )
    wanted = {str(int(cue.value) + step) for step in (0, 1)}
    is_size = (
        cue.value > 1 and cue.mask & ranking << 1 and (claims.fact_plan or claims.has("sorted", *EXTREMES))
    )
    return not is_size or not wanted.isdisjoint(claims.digit_runs)


def _left_out(words: str) -> UnfaithfulError:
    return UnfaithfulError(f'The query leaves out "{words}".', f'it leaves out "{words}"')
