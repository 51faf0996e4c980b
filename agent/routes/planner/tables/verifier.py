"""The chance that a reading says what its question says, by a logistic model."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from agent.routes.planner.tables.accounting import Account
from agent.routes.planner.tables.actions import AMOUNTS, ANCHORS, CONTRASTS, Action
from agent.routes.planner.tables.catalog import Field
from agent.routes.planner.tables.linking import Tie
from indices.time.value import Precision

SHIPPED = Path(__file__).parent / "verifier.json"
MOST_VERIFIED = 6
_SHORT = 9
_LENGTHS = {"length", "elapsed", "spread", "difference", "gap", "age"}
_KINDS = {
    "counts": {"count", "distinct"},
    "adds": {"sum", "average", "median"},
    "ranks": {"top", "bottom", "min", "max"},
    "goes by order": {"first", "last", "first-listed", "last-listed"},
    "has an anchor": {*ANCHORS, "more", "less", "same"},
    "contrasts": {*CONTRASTS, "spread"},
    "computes": {*AMOUNTS, "streak"},
    "has a scope": {"lacking", "also"},
    "says yes or no": {"exists", "exceeds", "trails"},
    "denies": {"!=", "missing", "no"},
}


def _is_untidy(field: Field) -> bool:
    return (
        field.encoding.storage == "period"
        or field.column.role == "text"
        or (field.is_numeric and field.column.type == "text" and field.column.role != "identifier")
    )


def _logit(chance: float) -> float:
    chance = min(max(chance, 1e-3), 1 - 1e-3)
    return math.log(chance / (1 - chance))


def signals(account: Account, rivals: Sequence[Account]) -> dict[str, float]:
    """None of them looks at the plan's result."""
    own, linked = account.candidate, account.linked
    others = max((rival.candidate.chance for rival in rivals if rival is not account), default=0)
    sound = sum(rival.candidate.chance for rival in rivals if not rival.is_guess)
    chances = [float(own.unaccounted[at]) for at, token in enumerate(linked.tokens) if token.content]
    groundings = [account.grounding(field) for field in account.asked_fields]
    cells = [
        value.cells[field] for value in account.values for field in account.fields if field in value.cells
    ]
    is_computed = account.actions & {"sum", "average", "top", "bottom", "min", "max", ">", "<", *CONTRASTS}
    outputs = [step.args[0] for step in own.steps if step.name == "show"]
    unused = [at for one, at in linked.places.items() if isinstance(one, Field) and one not in account.fields]
    columns = [one for table in account.tables for one in table.fields]
    times = [one for one in columns if one.is_time and (one in account.fields or one is one.table.time)]
    share = 0 if account.is_guess else _logit(own.chance / (sound + 0.03)) / 3
    is_spelled_out = not account.loose and not any(map(_is_untidy, columns))
    return {
        "bias": 1,
        "scorer": _logit(own.chance) / 3,
        "scorer's chance": own.chance,
        "share of sound readings": share,
        "is tidy and spelled out": is_spelled_out,
        "is spelled out and unrivalled": is_spelled_out and min(groundings, default=1) >= 0.4 and share > 0.3,
        "weakest choice": own.weakest,
        "lead": max(-2, min(2, math.log((own.chance + 1e-4) / (others + 1e-4)) / 3)),
        "is first": own.chance >= others,
        "likeliest dropped word": _logit(max(chances, default=0)) / 3,
        "dropped words": min(sum(chances), 1.5),
        "drops a word": bool(account.dropped),
        "loose words": math.log1p(len(account.loose)),
        "no loose word": not account.loose,
        "unused values": min(len(account.unused_values), 2),
        "unused parts of cells": any(one.cells and one.first in account.loose for one in linked.mentions),
        "unused headings": min(len(account.named_elsewhere), 2),
        "loose word near a heading": float(linked.ties[unused][:, account.loose, Tie.MEANING].max(initial=0)),
        "strangest word": account.strangest,
        "strangest word of a short question": account.strangest
        * (len(linked.tokens) <= _SHORT)
        * (not any(map(_is_untidy, columns))),
        "weakest column": min(groundings, default=1),
        "unnamed columns": sum(one < 0.4 for one in groundings),
        "weakest cell": min((one.score for one in cells), default=1),
        "value in several columns": any(
            sum(one.score == 1 for one in value.cells.values()) > 1 for value in account.values
        ),
        "guesses": bool(account.guesses),
        "words": math.log(len(linked.tokens) / 10),
        "steps": math.log(len(own.steps)),
        "tables": len(account.tables) - 1,
        "one table": all(not table.links for table in account.tables),
        "numbers in text": bool(is_computed)
        and any(one.is_numeric and one.column.type == "text" for one in account.asked_fields),
        "untidy columns": any(map(_is_untidy, account.fields)),
        "untidy table": sum(map(_is_untidy, columns)) / len(columns),
        "vague length": bool(account.actions & _LENGTHS)
        and any((one.encoding.precision or 0) < Precision.DAY for one in times),
        "no value": not account.values,
        "only shows": all(step.name == "show" for step in own.steps)
        and not any(isinstance(one, Action) for one in outputs),
        "several outputs": len(outputs) > 1,
        **{kind: bool(names & account.actions) for kind, names in _KINDS.items()},
    }


def confidence(weights: Mapping[str, float], found: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weights.get(name, 0) * value for name, value in found.items())))


@cache
def shipped() -> dict[str, float]:
    return dict(json.loads(SHIPPED.read_text(encoding="utf-8")))
