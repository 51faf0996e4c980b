"""What the retriever learns from (SHRA C.5): a question, a fact that answered it, and three wrong ones."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from indices.groups.table import GroupTable
from indices.groups.wording import Statement, events_in_words
from indices.index import Index
from indices.time.value import Precision, Time
from training.reader.traces import Trace

COLUMNS = ("question", "positive", "inverse", "wrong_fact", "wrong_time")
_YEARS_AWAY = 30


def contrast_rows(index: Index, traces: Sequence[Trace], seed: int) -> list[dict[str, str]]:
    table, random = GroupTable(index), Random(seed)

    def statement(row: int) -> Statement:
        return table.statement(table.of_row.item(row))

    rows = []
    for trace in (trace for trace in traces if trace.positives):
        row = random.choice(trace.positives)
        right = statement(row)
        # The retriever's own mistakes are the negatives that teach it most.
        others = [statement(other) for other in trace.distractors] or [
            statement(random.randrange(len(index.facts)))
        ]
        wrong = [
            right._replace(subject=right.object, object=right.subject),
            right._replace(
                relation=others[0].relation if random.random() < 0.5 else random.choice(others).relation
            ),
            _at_another_time(index, row, right, random) if trace.timed else random.choice(others),
        ]
        stranger = statement(random.randrange(len(index.facts)))
        wrong = [stranger if each == right else each for each in wrong]
        # A group scores as the nearer of its two wordings, so both are trained.
        texts = [random.choice((each.forward(), each.inverse())) for each in (right, *wrong)]
        rows.append(dict(zip(COLUMNS, (trace.query, *texts), strict=True)))
    return rows


def _at_another_time(index: Index, row: int, right: Statement, random: Random) -> Statement:
    """Only a question that names a time can tell this from the right fact."""
    month = Time(index.facts.start.item(row), Precision.SECOND).coarsen(Precision.MONTH)
    years = random.choice((-1, 1)) * random.randint(_YEARS_AWAY // 10, _YEARS_AWAY)
    return right._replace(when=events_in_words([month.shift(years, Precision.YEAR)]))
