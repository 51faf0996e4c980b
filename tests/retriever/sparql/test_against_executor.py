import random

import pytest

from tests.retriever.execution.test_against_oracle import NODES
from tests.retriever.random_plans import TYPES, RandomPlans, random_rows, random_time
from tests.retriever.sparql.agreement import Twins


@pytest.mark.parametrize(("seed", "year"), list(enumerate([1998, 2019, -2, -402, 1968, 9994])))
def test_random_plans_give_the_same_answers_as_sparql(make_index, seed, year):
    rng = random.Random(seed)
    times = sorted({random_time(rng, year) for _ in range(12)})
    index = make_index(random_rows(rng, times), types=TYPES, header=False)
    twins, plans = Twins(index, random_time(rng, year + 2)), RandomPlans(rng, times)
    fruitful = {type(plan) for _ in range(300) if twins.check(plan := plans.plan(rng.randint(1, 3)))}
    assert len(fruitful) >= len(NODES) - 4
