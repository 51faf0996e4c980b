import random

import pytest

from indices.building import build_index
from indices.options import BuildOptions
from retriever.plan import nodes as n
from retriever.plan.walk import walk
from tests.retriever.execution.test_against_oracle import NODES
from tests.retriever.random_plans import TYPES, RandomPlans, random_rows, random_time
from tests.retriever.sparql.agreement import Twins
from tests.retriever.sparql.dialects import PRECISIONS, XSD_PRECISIONS, turtle


@pytest.mark.parametrize(("seed", "year"), list(enumerate([1998, 2019, -2, -402, 1968, 9994])))
def test_random_plans_give_the_same_answers_as_sparql(make_index, seed, year):
    rng = random.Random(seed)
    times = sorted({random_time(rng, year) for _ in range(12)})
    index = make_index(random_rows(rng, times), types=TYPES, header=False)
    twins, plans = Twins(index, random_time(rng, year + 2)), RandomPlans(rng, times)
    fruitful = {type(plan) for _ in range(300) if twins.check(plan := plans.plan(rng.randint(1, 3)))}
    assert len(fruitful) >= len(NODES) - 4


@pytest.mark.parametrize("year", [1998, -2])
@pytest.mark.parametrize("dialect", ["reified", "wikibase", "events", "annotated"])
def test_an_rdf_source_is_asked_in_its_own_vocabulary(tmp_path, dialect, year):
    """SPARQL 1.1 cannot read annotations, so only those need an export."""
    rng = random.Random(f"{dialect}{year}")
    drawn = (random_time(rng, year) for _ in range(16))
    # Wikibase writes a year and its first day as the same literal, which a query gives once.
    times = sorted(
        {t.lo: t for t in drawn if t.precision in PRECISIONS.get(dialect, XSD_PRECISIONS)}.values()
    )
    (file := tmp_path / "graph.ttl").write_text(source := turtle(dialect, random_rows(rng, times)))
    index = build_index([file], tmp_path / "index", BuildOptions())
    twins = Twins(index, random_time(rng, year + 2), None if dialect == "annotated" else source)
    plans, fruitful = RandomPlans(rng, times), set()
    for plan in (plans.plan(rng.randint(1, 3)) for _ in range(150)):
        # A time that is seen as a subject keeps the source's spelling.
        is_turned = isinstance(plan, n.Facts) and any(getattr(one, "either", False) for one in walk(plan))
        if twins.check(n.Count(plan) if is_turned else plan):
            fruitful.add(type(plan))
    assert len(fruitful) >= len(NODES) - 8
