import random
from collections import Counter
from dataclasses import is_dataclass

import pytest

from retriever.local import LocalGraph
from retriever.plan import nodes as n
from retriever.plan.printer import to_text
from retriever.plan.walk import walk
from tests.retriever.execution.oracle import Oracle, once
from tests.retriever.random_plans import TYPES, RandomPlans, random_rows, random_time

NODES = {node for node in vars(n).values() if is_dataclass(node) and issubclass(node, n.Plan)}


@pytest.fixture(scope="module", params=enumerate([1998, 2019, -2, -402, 1968, 9994]), ids=str)
def world(request, make_index):
    seed, year = request.param
    rng = random.Random(seed)
    times = sorted({random_time(rng, year) for _ in range(12)})
    rows, as_of = random_rows(rng, times), random_time(rng, year + 2)
    graph = LocalGraph(make_index(rows, types=TYPES, header=False))
    return graph.session(as_of), Oracle(rows, as_of), RandomPlans(rng, times)


def lines(result):
    return [int(fact.source.rpartition(":")[2]) for fact in result.evidence]


def check(plan, result, oracle):
    expected, answers = oracle.value(plan), result.answers
    if isinstance(plan, n.Facts):
        unturned = Counter(tuple(sorted(answer.split(" | "))) for answer in answers)
        assert unturned == Counter(tuple(sorted(fact.triple)) for fact in once(expected))
        own = {fact.line for fact in expected}
        assert own <= set(lines(result))
        if not any(isinstance(node, n.FactSet) for node in walk(plan)):
            assert own == set(lines(result)[: len(own)])
    elif isinstance(plan, n.Terms):
        assert sorted(answers) == sorted(expected)
        if isinstance(plan, n.Ends):
            facts = oracle.value(plan.facts)
            backwards = isinstance(plan.facts, n.Extreme) and plan.facts.kind == "last"
            pick = max if backwards else min
            orders = [pick(f.order for f in facts if getattr(f, plan.end) == name) for name in answers]
            assert orders == sorted(orders, reverse=backwards)
    elif isinstance(plan, n.Times):
        assert sorted(answers) == sorted(set(map(str, expected)))
        starts = {str(span): span.lo for span in expected}
        ordered = [starts[answer] for answer in answers if not answer.startswith("..")]
        assert ordered == sorted(ordered)
    elif isinstance(plan, n.Table):
        rows = [[str(key), value] for key, value in expected]
        assert sorted(result.table.rows) == sorted(rows)
        assert [value for _, value in result.table.rows] == [value for _, value in rows]
        if not any(getattr(node, "either", False) for node in walk(plan)):
            assert result.table.rows == rows
    elif isinstance(plan, n.Number):
        assert list(map(float, answers)) == pytest.approx([] if expected is None else [expected], abs=1e-12)
    else:
        assert answers == {True: ["yes"], False: ["no"], None: []}[expected]


def test_random_plans_give_the_oracles_answers(world):
    session, oracle, plans = world
    fruitful = set()
    for _ in range(500):
        plan = plans.plan(plans.rng.randint(1, 3))
        result = session.run(plan, evidence_limit=1000)
        try:
            check(plan, result, oracle)
        except AssertionError as error:
            raise AssertionError(to_text(plan)) from error
        assert session.answers(plan) == result.answers
        assert session.size(plan) == len(result.answers) == len(result.answer_ids) == len(result.dates)
        assert len(set(lines(result))) == result.evidence_total
        assert len(session.nearby(plan, limit=2)) <= 2
        if result.answers:
            fruitful.add(type(plan))
    assert len(fruitful) >= len(NODES) - 2


def test_random_plans_reach_every_node():
    rng = random.Random(0)
    plans = RandomPlans(rng, [random_time(rng, 2000)])
    assert {type(node) for _ in range(500) for node in walk(plans.plan(rng.randint(1, 3)))} == NODES


def is_monotone(node):
    """Whether fewer facts can only take results away, so that the evidence alone must give them all."""
    if isinstance(node, n.FactSet | n.TermSet):
        return node.operator != "except"
    if isinstance(node, n.Where):
        return isinstance(node.value, n.Constant | n.Date)
    return not isinstance(node, n.Extreme | n.Nth | n.Table | n.Number | n.Truth) or type(node) is n.Constant


def test_the_evidence_alone_gives_the_answers(world):
    session, oracle, plans = world
    checked = 0
    for _ in range(600):
        plan = plans.terms(plans.rng.randint(2, 4))
        if all(map(is_monotone, walk(plan))):
            result = session.run(plan, evidence_limit=1000)
            cited = oracle.restricted(lines(result))
            assert set(result.answers) <= cited.value(plan), to_text(plan)
            checked += bool(result.evidence)
    assert checked > 20
