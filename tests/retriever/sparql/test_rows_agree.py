"""The SPARQL of a plan over rows, beside DuckDB's result for that plan."""

import random
import textwrap
from collections import Counter

import pytest

from agent.agent import Agent
from indices.building import BuildOptions, build_index
from indices.errors import InputError
from indices.index import Index
from indices.time.value import Time
from retriever.graph import NotExpressibleError
from retriever.plan.parser import parse
from retriever.remote.session import RemoteSession
from retriever.sparql.relational import holding
from tests.retriever.relational.shop import SHOP
from tests.retriever.sparql.agreement import Twins
from tests.retriever.sparql.random_rows import FACTS, TABLES, RandomRowPlans, random_facts, random_tables
from tests.retriever.sparql.row_agreement import check_rows, comparable, rows_of
from tests.retriever.sparql.test_remote_session import Engine

AS_OF = Time.of(2022, 6, 1)
ODD = {
    "deals": """
        deal_id,seller,city,size,price,weight,season,tags
        1,Ada,Zürich,0.1,1000000000000,5 kg,1934/35,red; blue
        2,Ada,zurich,0.1,2,300 g,1935/36,red
        3,Ada,Bern,0.1,3,2 kg,1936/37,blue
        4,Bo,Bern,0.1,4,1 kg,1937/38,green; red
        5,Cy,,0,5,1 kg,1938/39,red
    """,
    "log": """
        door,date,people
        east,2023-01-01,10
        east,2023-01-01,10
        west,2023-01-02,4
    """,
}
TOTALS = '(aggregate (join (table "orders") (table "customers")) (by [state]) (count))'


def index_of(folder, files):
    (folder / "data").mkdir()
    for name, text in files.items():
        (folder / "data" / f"{name}.csv").write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return build_index([folder / "data"], folder / "index", BuildOptions())


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Twins(index_of(tmp_path_factory.mktemp("shop"), SHOP | ODD), AS_OF)


def agreeing(twins, plans, count):
    """The plans that have a query and rows, with those rows."""
    for plan in (parse(plans.plan()) for _ in range(count)):
        try:
            rows = check_rows(twins, plan)
        except InputError:
            continue
        yield from [(plan, rows)] * bool(rows)


def test_random_plans_over_tables(tmp_path):
    rng = random.Random(0)
    twins = Twins(index_of(tmp_path, random_tables(rng)), AS_OF)
    assert len(list(agreeing(twins, RandomRowPlans(rng, TABLES), 120))) > 60


def test_random_plans_over_facts_and_members_also_at_an_endpoint(make_index):
    rng = random.Random(1)
    twins = Twins(make_index(random_facts(rng)), AS_OF)
    twins.graph.engine = Engine(twins.store)
    remote = RemoteSession(twins.graph, AS_OF)
    found = list(agreeing(twins, RandomRowPlans(rng, FACTS), 120))
    assert len(found) > 50
    for plan, rows in found:
        assert Counter(comparable(rows_of(remote.run(plan)))) == Counter(rows)


@pytest.mark.parametrize(
    "plan",
    [
        TOTALS,
        '(aggregate (table "log") (by [door]) (sum [people]) (count))',
        '(aggregate (table "orders") (by (coarse month [date])) (count))',
        '(select (sort (table "customers") (desc [credit])) [credit] [state])',
        '(select (limit (sort (table "customers") (desc [credit])) 2) [name] [credit])',
        '(select (sort (table "orders") [item] (desc [order_id])) [order_id] [item])',
        '(select (top (aggregate (table "deals") (by [seller]) (average [size])) (average [size])) [seller])',
        '(select (sort (table "deals") [price]) (* [price] 1000000000.5) (round [price] 12))',
        '(count (left-join (table "orders") (as "same" (table "orders")) (= [orders.date] [same.date])))',
        '(select (filter (table "customers") (= [name] "cleo diaz")) [credit])',
    ],
)
def test_a_query_gives_the_rows_in_their_order(shop, plan):
    rows = check_rows(shop, parse(plan))
    assert rows
    assert rows == comparable(rows_of(shop.session.run(parse(plan))))


@pytest.mark.parametrize(
    "plan",
    [
        '(aggregate (table "orders") (sum [amount]))',
        '(aggregate (table "fees") (by [currency]) (sum [amount]))',
        '(aggregate (join (table "orders") (table "customers")) (sum [credit]))',
        '(aggregate (table "customers") (median [credit]))',
        '(limit (table "customers") 2)',
        '(select (limit (sort (table "log") (desc [people])) 1) [people])',
        '(select (table "customers") (previous [credit]))',
        '(count (table "balances"))',
        '(count (during (table "terms") "2005-06-01"))',
        '(exists (during (table "orders") "2022"))',
        '(terms (table "terms"))',
    ],
)
def test_what_sparql_cannot_say_exactly_has_no_query(shop, plan):
    shop.session.run(parse(plan))
    with pytest.raises(NotExpressibleError):
        shop.session.sparql(parse(plan))


def test_no_column_gets_a_query_with_other_cells(shop):
    """The graph view merges spellings, splits lists and skips strays."""
    said = 0
    for table in shop.graph.index.tables:
        for column in table.meaning.columns:
            rows, name = f'(table "{table.name}")', f"[{column.name}]"
            for plan in (f"(select {rows} {name})", f"(aggregate {rows} (by {name}) (count))"):
                try:
                    said += bool(check_rows(shop, parse(plan)))
                except NotExpressibleError:
                    continue
    assert said > 30


def test_an_answer_never_waits_for_the_graph_view(tmp_path):
    index_of(tmp_path, SHOP)
    answer = Agent.open(tmp_path / "index").query(TOTALS)
    assert (answer.status, answer.sparql) == ("answered", None)
    assert not Index.open(tmp_path / "index").has_graph
    (agent := Agent.open(tmp_path / "index")).query("ASK {}", language="sparql")
    found = agent.query(agent.query(TOTALS).sparql, language="sparql")
    assert comparable(found.table.rows) == comparable(answer.table.rows)


def test_a_long_table_is_not_compared_with_its_view(tmp_path, monkeypatch):
    monkeypatch.setattr(holding, "MOST_ROWS", 5)
    twins = Twins(index_of(tmp_path, SHOP), AS_OF)
    assert check_rows(twins, parse('(count (table "customers"))')) == [("4",)]
    with pytest.raises(NotExpressibleError):
        twins.session.sparql(parse('(count (table "orders"))'))
