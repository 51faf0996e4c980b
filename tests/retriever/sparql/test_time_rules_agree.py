"""The oracle, the executor and SPARQL, on graphs that are crowded with handovers and unknown times."""

import random

import pytest

from indices.time.parsing import parse_time
from retriever.plan import nodes as n
from retriever.plan.printer import to_text
from tests.retriever.execution.oracle import Oracle
from tests.retriever.execution.test_against_oracle import check
from tests.retriever.random_plans import PEOPLE, TYPES, RandomPlans, random_rows
from tests.retriever.sparql.agreement import Twins

DAYS = ["2019-12-30", "2020-01-01", "2020-01-02", "2020-03-01", "2021-01-01"]
MIXED = ["2020-01", "2020-01-01", "2020-01-01T09", "2020-01-01T09:30", "2020-01-02", "2020-01-02T09"]


def plans_about_time(plans):
    pick = plans.rng.choice

    def own():
        return n.Match(n.Term(pick(PEOPLE)), (pick(["met", "leads"]),), plans.maybe(plans.terms, 0))

    test = pick(["during", "before", "after", "starts-in", "ends-in"])
    dates = [n.Date(time) for time in sorted(plans.rng.sample(plans.pool, 2))]
    yield n.Timed("during", plans.match(0, pick([None, ("score",)])), pick(dates))
    yield n.Timed("during", plans.match(0), n.TimesOf("when", pick([own(), plans.match(0)])))
    yield n.Exists(n.Timed(test, own(), plans.times(1)))
    yield n.Exists(n.Timed(test, own(), n.TimesOf(pick(["when", "start", "end"]), own())))
    yield n.Count(n.Timed(test, own(), pick(dates)))
    yield n.Unbroken(pick(["opening", "closing"]), plans.facts(pick([0, 0, 1])))
    yield n.Timed(test, n.Unbroken(pick(["opening", "closing"]), own()), pick(dates))
    yield n.Duration(own(), plans.unit())
    limited = n.Timed(test, plans.match(0), n.Range(pick([dates[0], None]), pick([dates[1], None])))
    yield n.Group(limited, plans.unit(), pick(["count", "subjects", "duration"]))


@pytest.mark.parametrize(("seed", "written"), list(enumerate([DAYS, DAYS, MIXED])))
def test_all_three_agree(make_index, seed, written):
    rng, times, as_of = random.Random(seed), sorted(map(parse_time, written)), parse_time("2020-06-01")
    rows = random_rows(rng, times)
    for person in PEOPLE[:3]:
        ends = [str(time) for time in sorted(rng.sample(times, 4))]
        rows += [
            (person, "leads", PEOPLE[-1], *ends[:2]),
            (person, "leads", PEOPLE[-1], rng.choice(ends[:3]), ""),
        ]
    rows = list(dict.fromkeys(rows))
    twins, oracle = Twins(make_index(rows, types=TYPES, header=False), as_of), Oracle(rows, as_of)
    plans, truths, renewals = RandomPlans(rng, times), set(), 0
    for plan in (plan for _ in range(30) for plan in plans_about_time(plans)):
        result = twins.session.run(plan, 1000)
        try:
            check(plan, result, oracle)
        except AssertionError as error:
            raise AssertionError(to_text(plan)) from error
        twins.check(plan)
        if isinstance(plan, n.Unbroken):
            renewals += twins.session.size(plan) < twins.session.size(plan.facts)
        if isinstance(plan, n.Exists):
            truths.add(tuple(result.answers))
            assert bool(result.doubtful) == (not result.answers), to_text(plan)
    assert truths == {("yes",), ("no",), ()}
    assert renewals
