import random

import pytest

from agent.agent import Agent
from indices.time.value import Precision
from retriever.plan.parser import parse
from retriever.relational.values import CannotComputeError
from tests.retriever.relational.oracle import Oracle, shown
from tests.retriever.relational.oracle_values import RefusedError
from tests.retriever.relational.random_row_plans import RandomRowPlans
from tests.retriever.relational.random_tables import RandomTables
from tests.retriever.relational.shop import rows_of

MIXED = [Precision.YEAR, Precision.MONTH, Precision.DAY, Precision.DAY]
CALENDARS = [
    (2019, [Precision.DAY]),
    (1998, MIXED),
    (1968, [Precision.YEAR]),
    (2003, [Precision.MONTH]),
    (2020, [Precision.SECOND]),
    (-12, MIXED),
]


def make_world(seed, folder):
    rng = random.Random(seed)
    tables = RandomTables(rng, *CALENDARS[seed % len(CALENDARS)])
    agent = Agent.open(tables.index(folder).path, as_of=str(tables.now), max_evidence=1000)
    return agent, Oracle(tables), RandomRowPlans(rng, tables)


def comparable(cell):
    """A year may be given as a number or as text, and a double is good for fewer than all its digits."""
    try:
        return f"{float(cell) + 0:.9g}"
    except (TypeError, ValueError):
        return cell


def table(rows, width):
    """An answer of one column lists no missing values, and one with nothing but missing values is empty."""
    rows = [[comparable(cell) for cell in (row if isinstance(row, list) else [row])[:width]] for row in rows]
    valued = [row for row in rows if any(cell is not None for cell in row)]
    return rows if valued and width > 1 else valued


def check(agent, oracle, shape):
    """Gives whether the plan had a result."""
    plan = parse(shape.text)
    try:
        cells = oracle.cells(plan)
    except RefusedError:
        with pytest.raises(CannotComputeError, match=r"One value|cannot be added"):
            agent.query(shape.text)
        return False
    answer, width = agent.query(shape.text), len(cells[0]) if cells else 1
    found, expected = table(rows_of(answer), width), table([list(map(shown, row)) for row in cells], width)
    assert sorted(found, key=repr) == sorted(expected, key=repr)
    assert found == expected or not shape.is_ordered
    if found and shape.is_plain:
        cited = {place for row in oracle.rows(plan).rows for place in row.cited}
        assert {item.source.rpartition("/")[2] for item in answer.evidence} == cited
        assert answer.evidence_total == len(cited)
    if answer.sql:
        as_null = [[None if cell in ("tbc", "present", "unknown") else cell for cell in row] for row in found]
        assert table(rows_of(agent.query(answer.sql, language="sql")), width) == table(as_null, width)
    return bool(found)


@pytest.mark.parametrize("seed", range(len(CALENDARS)))
def test_random_plans_give_the_oracles_rows(seed, tmp_path):
    agent, oracle, plans = make_world(seed, tmp_path)
    fruitful = 0
    for _ in range(30):
        shape = plans.plan(plans.rng.randint(1, 3))
        print(shape.text)
        fruitful += check(agent, oracle, shape)
    assert fruitful >= 15
