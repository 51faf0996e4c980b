from datetime import date, timedelta
from itertools import accumulate

import pytest

AMOUNTS = [5 + (at * 7) % 11 for at in range(30)]
DAYS = [date(2024, 1, 1) + timedelta(at) for at in range(30)]


def panel(*headings):
    rows = zip(DAYS, AMOUNTS, strict=True)
    return [
        ("date", "site", *headings),
        *((day, site, *[amount] * len(headings)) for day, amount in rows for site in ("North", "South")),
    ]


@pytest.mark.parametrize(
    ("kind", "headings"),
    [
        (
            "level",
            "closing balance,unit cost,sales per hour,on hand,units in stock,sales ytd,temp_c,stock value",
        ),
        (
            "flow",
            "sales,debt repayment,stock sold,high value orders,temp staff cost,new stock,number of orders",
        ),
        (None, "widgets,quantity,volume,shares,opens,min"),
    ],
)
def test_the_head_of_a_heading_decides(schema, kind, headings):
    found = schema(figures=panel(*headings.split(",")))
    assert {one.name: one.over_time for one in found.columns[2:]} == dict.fromkeys(headings.split(","), kind)


@pytest.mark.parametrize(("name", "kind"), [("inventory", "level"), ("sales", "flow")])
def test_the_table_says_what_a_quantity_is(schema, name, kind):
    assert schema(**{name: panel("quantity")}).column("quantity").over_time == kind


def test_a_total_that_accumulates_is_a_level_and_one_that_grows_is_not(schema):
    rows = zip(DAYS, AMOUNTS, accumulate(AMOUNTS), range(100, 1000, 30), strict=True)
    found = schema(figures=[("date", "paid", "total paid", "total sales"), *rows])
    assert [one.over_time for one in found.columns[1:]] == ["flow", "level", None]


def test_a_running_balance_is_a_level_and_the_balance_of_each_loan_is_not(schema):
    def table(balances):
        return [("id", "date", "amount", "balance"), *zip(range(1, 31), DAYS, AMOUNTS, balances, strict=True)]

    assert schema(entries=table(accumulate(AMOUNTS))).column("balance").over_time == "level"
    assert schema(loans=table(AMOUNTS[::-1])).column("balance").over_time is None


@pytest.mark.parametrize(("name", "kind"), [("gold", "level"), ("purchases", None)])
def test_a_price_is_a_level_only_in_a_series(schema, name, kind):
    rows = [("date", "price"), *((DAYS[at], AMOUNTS[at]) for at in (0, 1, 4, 9, 11, 20, 29))]
    assert schema(**{name: rows}).column("price").over_time == kind


def test_the_charges_of_periods_that_follow_each_other_add_up(schema):
    bills = [(account, DAYS[at], DAYS[at + 5], 9) for account in (11, 12) for at in range(0, 25, 5)]
    found = schema(bills=[("account_id", "start", "end", "charge"), *bills])
    assert found.column("charge").over_time == "flow"


def test_the_volume_of_traded_stocks_is_a_flow(schema):
    found = schema(stocks=panel("open", "close", "volume", "max dew point"))
    assert [one.over_time for one in found.columns[2:]] == ["level", "level", "flow", "level"]


def test_what_rises_every_day_for_months_is_a_running_total(schema):
    days = [DAYS[0] + timedelta(at) for at in range(120)]
    totals = accumulate(1 + at * at % 53 for at in range(120))
    found = schema(outbreak=[("date", "deaths"), *zip(days, totals, strict=True)])
    assert found.column("deaths").over_time == "level"
