"""The session of an endpoint, on an engine in this process, beside the local one."""

import random
from collections import Counter

import pytest

from indices.time.parsing import parse_time
from retriever.plan import nodes as n
from retriever.plan.printer import to_text
from retriever.remote.session import RemoteSession
from retriever.sparql.engine import Solutions
from tests.retriever.random_plans import TYPES, RandomPlans, random_rows, random_time
from tests.retriever.sparql.agreement import Twins, node_of


class Engine:
    def __init__(self, store):
        self.store = store

    def solve(self, query, time_limit, row_limit, stop):
        found = self.store.query(query)
        if not hasattr(found, "variables"):
            return Solutions(truth=bool(found))
        return Solutions(rows=tuple(tuple(map(node_of, row)) for row in found))


def cited(result):
    return {(fact.subject, fact.relation, fact.object, fact.start, fact.end) for fact in result.evidence}


def about_gaps(result):
    return {note for note in result.notes if "for want of a date" in note or note.startswith("there is no")}


def start(date):
    return parse_time(date.split("/")[0]).lo if date and not date.startswith("..") else None


def unturned(answers):
    return Counter(str(sorted(answer.split(" | "))) for answer in answers)


@pytest.mark.parametrize(("seed", "year"), [(0, 1998), (1, -2)])
def test_a_remote_session_tells_what_a_local_one_does(make_index, seed, year):
    rng = random.Random(seed)
    times = sorted({random_time(rng, year) for _ in range(12)})
    twins = Twins(make_index(random_rows(rng, times), types=TYPES, header=False), random_time(rng, year + 2))
    twins.graph.engine = Engine(twins.store)
    local, remote, plans = twins.session, RemoteSession(twins.graph, twins.as_of), RandomPlans(rng, times)
    alike = 0
    for _ in range(150):
        plan = plans.plan(rng.randint(1, 2))
        mine, theirs, told = remote.run(plan, 1000), local.run(plan, 1000), to_text(plan)
        assert unturned(mine.answers) == unturned(theirs.answers), told
        assert remote.size(plan) == local.size(plan), told
        assert mine.reading == theirs.reading, told
        assert {one.start for one in remote.windows(plan)} == {one.start for one in local.windows(plan)}, told
        assert bool(mine.evidence) >= bool(theirs.evidence), told
        assert bool(mine.doubtful) == bool(theirs.doubtful), told
        assert about_gaps(mine) == about_gaps(theirs), told
        assert len(remote.nearby(plan, 2)) <= 2
        if isinstance(plan, n.Terms):
            assert remote.term_ids(plan).tolist() == local.term_ids(plan).tolist(), told
        if isinstance(plan, n.Times | n.Number | n.Truth):
            assert mine.answers == theirs.answers, told
        if isinstance(plan, n.Table):
            assert sorted(mine.table.rows) == sorted(theirs.table.rows), told
        if isinstance(plan, n.Ends):
            assert list(map(start, mine.dates)) == list(map(start, theirs.dates)), told
        alike += cited(mine) == cited(theirs)
    # An endpoint's evidence also holds anchors that no answer met.
    assert alike > 120
