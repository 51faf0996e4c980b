"""An operator over `(rows F)` means what the operator of that name means over the facts F."""

import random

import pytest

from agent.agent import Agent
from tests.retriever.random_plans import LINKS, PEOPLE, TYPES, random_rows, random_time
from tests.retriever.relational.shop import rows_of

TESTS = ["during", "during", "before", "after", "starts-in", "ends-in"]


def make_world(seed, make_index):
    rng, year = random.Random(seed), [1998, 2019, -2][seed % 3]
    times = sorted({random_time(rng, year) for _ in range(10)})
    index = make_index(random_rows(rng, times), types=TYPES, header=False)
    return Agent.open(index.path, as_of=str(random_time(rng, year + 2)), max_evidence=1000), rng, times


def random_facts(pick, relation):
    name = f'"{pick(PEOPLE)}"'
    forms = ["(facts _ {} _)", "(facts _ {} _)", f"(facts {name} {{}} _)", f"(facts _ {{}} {name})"]
    return pick([*forms, f"(linked {name} {{}} _)"]).format(f'"{relation}"')


def random_pair(rng, times):
    """A plan over facts, the same plan over rows, and whether to compare what they cite.

    Anchors are of another relation, since over facts an anchor also rules out the others with its triple.
    """
    pick = rng.choice
    facts, anchor = (random_facts(pick, relation) for relation in rng.sample(LINKS, 2))
    outer = pick(["(count {})", "(exists {})", "(duration {} UNIT)", "(when {})", "(start {})", "{}", "{}"])
    unit, (first, last) = pick(["year", "month", "day", "decade"]), sorted(rng.sample(times, 2))
    options = [
        f'"{first}"',
        "(now)",
        f'(range "{first}" "{last}")',
        f'(range _ "{last}")',
        f"(when {anchor})",
    ]
    if outer not in ("(count {})", "(exists {})"):
        options += [f"(start {anchor})", f"(end {anchor})", f"(coarse {unit} (start {anchor}))"]
    test = f"({pick(TESTS)} {{}} {pick(options)})"
    extreme = f"({pick(['first', 'last'])} {{}} {pick('12')})"
    ranks = [f"({pick(['longest', 'shortest'])} {{}} {pick('12')})", f"(nth {{}} {pick([2, 3, -2])})"]
    chosen = pick([test, test, test, extreme.format(test), pick([extreme, *ranks])])
    if rng.random() < 0.1:
        by_period = f"(aggregate (rows {facts}) (by (coarse {unit} (start))) (count))"
        return f"(group {facts} {unit} count)", by_period, False
    whole = outer.replace("UNIT", unit).format(chosen)
    return whole.format(facts), whole.format(f"(rows {facts})"), outer == "{}"


def plain(text):
    """Rows give a year as a number."""
    text = str(text)
    return str(int(text)) if text.lstrip("-").isdigit() else text


def outcome(answer, by_evidence):
    if by_evidence:
        return {item.source.rpartition(":")[2] for item in answer.evidence[: len(answer.answers)]}
    if answer.table:
        return sorted((plain(period), count) for period, count in rows_of(answer) if count)
    return sorted(map(plain, answer.answers))


def check(agent, over_facts, over_rows, by_evidence):
    expected = outcome(agent.query(over_facts), by_evidence)
    found = outcome(agent.query(over_rows), by_evidence)
    assert found == expected, over_rows
    return bool(found)


@pytest.mark.parametrize("seed", range(3))
def test_rows_of_facts_follow_the_time_rules(seed, make_index):
    agent, rng, times = make_world(seed, make_index)
    assert sum(check(agent, *random_pair(rng, times)) for _ in range(30)) >= 15
