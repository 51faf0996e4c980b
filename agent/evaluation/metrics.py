"""Scores answers against gold answers. docs/commands.md defines each metric."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, median
from typing import Any
from unicodedata import normalize

from agent.as_of import read_as_of
from agent.evaluation.questions import Question
from indices.errors import InputError
from indices.time.value import Precision

Marks = dict[str, float]

METRICS = ("hits_at_1", "hits_at_10", "f1", "exact", "wrong", "declined", "mrr")
_MACRO = ("macro_precision", "macro_recall", "macro_f1")
_NUMBER = re.compile(r"-?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?")


def mark(question: Question, answers: Sequence[str], ids: Sequence[str]) -> Marks:
    """The metrics that apply to this question. An answer is right if its name or its id is a gold answer."""
    if question.answers is None:
        return {}
    if not question.answers:
        silent = float(not answers)
        return {"declined": silent, "wrong": 1 - silent, **dict.fromkeys((*_MACRO, "qald_precision"), silent)}
    given = [_spellings(pair) for pair in zip(answers, ids, strict=True)]
    named: set[str] = set().union(*given)
    gold = {answer if answer in named else _as_printed(answer) for answer in _spellings(question.answers)}
    right = [bool(spellings & gold) for spellings in given]
    precision = fmean(right) if right else 0.0
    recall = len(gold & named) / len(gold)
    exact, f1 = precision == recall == 1, _harmonic(precision, recall)
    marks = {
        "hits_at_1": float(any(right[:1])),
        "hits_at_10": float(any(right[:10])),
        "f1": f1,
        "exact": float(exact),
        "wrong": float(bool(answers) and not exact),
        **dict(zip(_MACRO, (precision, recall, f1), strict=True)),
        "qald_precision": precision if answers else 1.0,
    }
    if question.hard_answers:
        marks["mrr"] = _filtered_mrr(given, gold, _spellings(question.hard_answers))
    return marks


def _harmonic(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision else 0.0


def _spellings(texts: Sequence[str]) -> set[str]:
    return {normalize("NFC", text) for text in texts}


def _as_printed(gold: str) -> str:
    """A day or number that a spreadsheet has respelled (`31 Jan 2024`, `1,200.50`), as answers spell it."""
    if _NUMBER.fullmatch(gold):
        digits = gold.replace(",", "")
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    try:
        time = read_as_of(gold)
    except InputError:
        return gold
    return str(time) if time.precision == Precision.DAY else gold


def _filtered_mrr(given: list[set[str]], gold: set[str], hard: set[str]) -> float:
    """Each hard answer is ranked among the wrong answers alone. One that is not given scores 0."""
    ranks: dict[str, int] = {}
    rank = 1
    for spellings in given:
        for answer in spellings & hard:
            ranks.setdefault(answer, rank)
        rank += spellings.isdisjoint(gold) and spellings.isdisjoint(hard)
    return sum(1 / rank for rank in ranks.values()) / len(hard)


def summarise(questions: Sequence[Question], marks: Sequence[Marks]) -> dict[str, Any]:
    """Scores overall, by type and by complexity. Each question's marks include its `seconds`."""
    types: defaultdict[str, list[Marks]] = defaultdict(list)
    complexities: defaultdict[str, list[Marks]] = defaultdict(list)
    for question, marked in zip(questions, marks, strict=True):
        if question.type is not None:
            types[question.type].append(marked)
        if "complexity" in question.extra:
            complexities[str(question.extra["complexity"])].append(marked)
    return {
        "overall": _scores(marks),
        "by_type": {name: _scores(types[name]) for name in sorted(types)},
        "by_complexity": {name: _scores(complexities[name]) for name in sorted(complexities)},
    }


def _scores(marks: Sequence[Marks]) -> dict[str, float | None]:
    scores: dict[str, float | None] = {
        "questions": len(marks),
        "answerable": sum("exact" in marked for marked in marks),
        "unanswerable": sum("declined" in marked for marked in marks),
    }
    for metric in (*METRICS, *_MACRO, "qald_precision"):
        values = [marked[metric] for marked in marks if metric in marked]
        scores[metric] = fmean(values) if values else None
    precision, recall = scores.pop("qald_precision"), scores["macro_recall"]
    scores["qald_f1"] = None if precision is None or recall is None else _harmonic(precision, recall)
    times = sorted(1000 * marked["seconds"] for marked in marks)
    scores["median_ms"] = round(median(times), 2)
    scores["p95_ms"] = round(times[math.ceil(0.95 * len(times)) - 1], 2)
    return scores
