"""What an answer over rows says beside its result, and what is refused."""

import threading
from concurrent.futures import CancelledError

import pytest

from indices.errors import InputError
from retriever.graph import TimeLimitError
from tests.retriever.relational.shop import result

ORDERS, FEES, BALANCES = '(table "orders")', '(table "fees")', '(table "balances")'
SOLD = f'(join {ORDERS} (table "customers"))'


def places(answer):
    return [item.source.rpartition("/")[2] for item in answer.evidence]


def test_a_grouped_result_is_read_cited_and_says_what_it_left_out(shop):
    answer = shop.query(f"(aggregate {ORDERS} (by [item]) (sum [amount]))")
    assert answer.reading == "the total amount of the orders, by item"
    assert answer.answers == ["lamp", "desk", "chair"]
    assert answer.table.columns == ["item", "total amount"]
    assert answer.text.startswith("lamp (27.2), desk (24) and chair (20).")
    assert answer.evidence_total == 6
    first = answer.evidence[0]
    assert (first.relation, first.object, first.start) == ("amount", "10.10", "2023-01-05")
    assert answer.notes[0].startswith('left out 1 row with no usable amount: "tbc" at ')
    assert answer.notes[0].endswith("orders.csv:5")


def test_evidence_is_only_the_rows_of_the_groups_that_won(shop):
    answer = shop.query(f"(top (aggregate {SOLD} (by [state]) (min [amount])) (min [amount]))")
    assert sorted(places(answer)) == ["customers.csv:2", "orders.csv:2", "orders.csv:3"]


def test_an_anchor_is_cited_after_the_answer(shop):
    anchor = f"(when (filter {ORDERS} (= [order_id] 5)))"
    assert places(shop.query(f"(first (after {ORDERS} {anchor}))")) == ["orders.csv:8", "orders.csv:6"]


def test_a_stray_cell_is_shown_as_it_was_written(shop):
    assert shop.query(f'(select (filter {ORDERS} (= [item] "chair")) [amount])').answers == ["tbc", "20"]


def test_a_misspelt_value_is_noted_with_the_nearest(shop):
    answer = shop.query(f'(count (filter {ORDERS} (= [item] "lamps")))')
    assert answer.notes == ['no order has "lamps" as its item (the nearest: "lamp")']


@pytest.mark.parametrize(
    ("condition", "answers"),
    [('(= [item] "lamp")', []), ('(= [item] "desk")', ["no"]), ('(= [item] "chair")', ["yes"])],
)
def test_no_needs_grounds(shop, condition, answers):
    answer = shop.query(f'(exists (during (filter {ORDERS} {condition}) "2024"))')
    assert answer.answers == answers
    assert [item.source[-2:] for item in answer.nearby] == ([] if answers else [":7"])


@pytest.mark.parametrize("plan", ["(exists {})", "(count {})", "{}"])
def test_a_stray_cell_leaves_a_no_open(shop, plan):
    answer = shop.query(plan.format(f"(filter {ORDERS} (> [amount] 100))"))
    assert answer.status == "no_facts"
    assert "order 4 | amount | tbc (2023-03-02) has no usable amount." in answer.text


READINGS = {
    f"(select (bottom {ORDERS} [date]) [item])": "the item of the orders with the earliest date",
    f"(select (last {ORDERS}) [orders.item])": "the order's item of the last of the orders",
    f'(count (filter {ORDERS} (= [date] "202X")))': "the number of orders where date is in the 2020s",
    f'(aggregate {ORDERS} (percent (= [item] "lamp")))': (
        'the percentage of the orders for which item is "lamp"'
    ),
    f"(aggregate {ORDERS} (count-distinct [item]))": (
        "the number of different values of item among the orders"
    ),
    f"(aggregate {ORDERS} (abs (elapsed (max [date]) (min [date]))))": (
        "the days between latest date and earliest date of the orders"
    ),
}


@pytest.mark.parametrize(("plan", "reading"), READINGS.items())
def test_readings(shop, plan, reading):
    assert shop.query(plan).reading == reading


def test_a_unit_is_in_the_text_and_not_in_the_answers(shop):
    answer = shop.query(f'(aggregate (filter {FEES} (= [payer] "Ada")) (sum [amount]))')
    assert (answer.answers, answer.text) == (["15"], "15 USD.")
    assert result(shop, f"(aggregate {FEES} (by [payer]) (sum [amount]))") == [
        ["Ada", 15, "USD"],
        ["Bo", 20, "EUR"],
    ]
    assert result(shop, f'(count (filter {FEES} (and (> [amount] 7) (= [currency] "USD"))))') == ["1"]


def test_convertible_units_are_converted(tables):
    parcels = tables(parcels="code,box (g),contents (kg)\nA,500,2\nB,1500,1\n")
    assert result(parcels, '(select (table "parcels") (+ [contents (kg)] [box (g)]))') == ["2.5", "2.5"]


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        (f"(aggregate {FEES} (sum [amount]))", "in EUR and in USD"),
        (f"(top {FEES} [amount])", "in EUR and in USD"),
        (f"(filter {FEES} (> [amount] 7))", "in EUR and in USD"),
        (f"(aggregate {BALANCES} (sum [balance]))", "is a level"),
        (f"(aggregate {ORDERS} (by [item]) [amount])", r"One value of \[amount\] is needed"),
        (f"(value (select {ORDERS} [item]))", "there are 3"),
        (f"(select {ORDERS} [price])", r"no column \[price\] here. There are: \[order_id\]"),
        (f"(select {ORDERS} (sum [amount]))", "among the measures"),
        (f"(aggregate {ORDERS} (sum [item]))", "needs a number"),
        (f"(select {ORDERS} (- [date] [date]))", "elapsed"),
        (f'(filter {ORDERS} (> [date] "soon"))', "needs a time"),
        ('(first (table "customers"))', "needs rows that have a time"),
        (f"(join {ORDERS} {FEES})", "No foreign key"),
        (f"(select (join {ORDERS} {FEES} (= [item] [payer])) [date])", r"\[orders.date\] or \[fees.date\]"),
        ('(table "sales")', "no table"),
    ],
)
def test_refusals(shop, plan, message):
    with pytest.raises(InputError, match=message):
        shop.query(plan)


def test_text_stays_text(tables):
    odd = tables(notes='''"it's ""x""",n\n"'); DROP TABLE notes; --",1\nb,2\n''')
    plan = """(select (filter (table "notes") (= (column "it's \\"x\\"") "'); DROP TABLE notes; --")) [n])"""
    assert result(odd, plan) == ["1"]


def endless():
    plan = f'(as "t0" {ORDERS})'
    for at in range(1, 14):
        plan = f'(join {plan} (as "t{at}" {ORDERS}) (!= [t{at - 1}.order_id] [t{at}.order_id]))'
    return f"(count {plan})"


def test_a_plan_is_stopped_at_the_time_limit(shop):
    hurried = type(shop).open(shop._resources.index.path, time_limit=0.5)
    with pytest.raises(TimeLimitError):
        hurried.query(endless())


def test_a_plan_can_be_stopped(shop):
    stop = threading.Event()
    threading.Timer(0.3, stop.set).start()
    with pytest.raises(CancelledError):
        shop.query(endless(), stop=stop)


def test_a_plan_over_tables_does_not_make_the_graph_view(tables):
    agent = tables(orders="order_id,date,amount\n1,2020-01-01,5\n2,2020-01-02,6\n")
    assert agent.query(f'(aggregate (during {ORDERS} "2020") (sum [amount]))').answers == ["11"]
    assert not agent._resources.index.has_graph


def test_names_that_a_join_equates_are_one_column(tables):
    agent = tables(
        teams="club,town\nRovers,Leeds\nUnited,York\n", wins="club,cups\nrovers,3\nCity,1\nCity,2\n"
    )
    joined = '(join (table "teams") (table "wins") (= [teams.club] [wins.club]))'
    assert result(agent, f"(select {joined} [club] [cups])") == [["Rovers", 3]]
