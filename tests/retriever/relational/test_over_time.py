"""Rows that are compared with their own times, or that lack an end or a date."""

import pytest

from indices.errors import InputError
from retriever.relational.values import CannotComputeError
from tests.retriever.relational.shop import result

ORDERS = '(table "orders")'
MEMBERS = """
    id,name,start_date,end_date
    m1,Ana Cole,2012-06-01,
    m1,Ana Webb,,2012-06-01
    m2,Ben Ito,2001-01-01,
"""


@pytest.fixture(scope="module")
def club(tables):
    return tables(
        staff="name,hired,room\nAna,2001-03-01,n/a\nBen,2010-05-01,12\nCy,2020-01-10,14\n",
        member=MEMBERS,
        loan="""
            loan_id,member_id,date
            1,m1,2010-01-01
            2,m1,2015-01-01
            3,m2,2015-01-01
        """,
    )


def test_a_change_between_the_times_of_its_own_rows(shop):
    cash = '(filter (table "balances") (= [account] "cash"))'
    change = f"(change {cash} [balance] (when (first {cash})) (when (last {cash})))"
    assert result(shop, f"(select {change} [before] [after] [change])") == [[100, 90, -10]]


def test_a_start_with_no_end_column_is_ongoing(club):
    assert result(club, '(select (during (table "staff") "2015") [name])') == ["Ana", "Ben"]
    assert result(club, '(select (starts-in (table "staff") "2010") [name])') == ["Ben"]
    answer = club.query('(select (longest (table "staff")) [name] (length year))')
    assert answer.table.rows == [["Ana", 23]]
    assert answer.evidence[0].ongoing


def test_a_thing_that_was_renamed_is_one_group_with_its_latest_name(club):
    loans = '(join (table "loan") (table "member"))'
    assert result(club, f"(aggregate {loans} (by [member_id]) [name] (count))") == [
        ["m1", "Ana Cole", 2],
        ["m2", "Ben Ito", 1],
    ]
    with pytest.raises(CannotComputeError, match="One value"):
        club.query(f"(aggregate {loans} (by [date]) [name])")


@pytest.mark.parametrize("plan", [f'(filter {ORDERS} (> [date] "2023-03"))', f"(bottom {ORDERS} [date])"])
def test_comparing_a_date_column_says_which_rows_lack_it(shop, plan):
    assert shop.query(plan).notes == ["left out 1 row for want of a date"]


def test_a_row_that_fails_for_another_reason_is_not_noted_as_undated(shop):
    assert not shop.query(f'(filter {ORDERS} (and (> [date] "2023-03") (= [item] "desk")))').notes


def test_a_span_cites_just_its_ends(shop):
    answer = shop.query(f"(aggregate {ORDERS} (elapsed (min [date]) (max [date])))")
    assert [item.start for item in answer.evidence] == ["2023-01-05", "2024-02-01"]


def test_a_mark_for_a_missing_value_is_not_cited_as_a_value(club):
    (row,) = club.query('(select (filter (table "staff") (missing [room])) [name])').evidence
    assert "n/a" not in (row.object, *row.qualifiers.values())


def test_a_cell_that_does_not_fit_is_not_grouped_with_the_empty_ones(tables):
    sizes = tables(parts="name,size\na,1\nb,tbc\nc,\nd,\ne,1\nf,2\ng,3\nh,4\ni,5\nj,6\n")
    counts = dict(sizes.query('(aggregate (table "parts") (by [size]) (count))').table.rows)
    assert (counts[1], counts["tbc"], counts[None]) == (2, 1, 2)


@pytest.mark.parametrize(
    "plan", ["(count {})", "(aggregate {} (count))", "(exists (first {}))", "(select {} [item])", "(when {})"]
)
def test_nothing_is_not_known_while_an_undated_row_might_pass(shop, plan):
    answer = shop.query(plan.format(f'(during {ORDERS} "1999")'))
    assert (answer.answers, [item.start for item in answer.nearby]) == ([], [None])
    assert answer.text.startswith("The data does not say")


def test_a_count_is_0_if_no_row_might_pass(shop):
    assert result(shop, f'(count (during (filter {ORDERS} (= [item] "desk")) "1999"))') == ["0"]


@pytest.fixture(scope="module")
def two_ways(tables):
    return tables(
        till="date,shop,balance\n01/02/2024,north,10\n03/04/2024,north,12\n01/02/2024,south,4\n",
        vault="date,balance\n01/02/2024,10\n03/04/2024,12\n",
        member=MEMBERS,
        loan="loan_id,member_id,date\n1,m1,05/07/2012\n2,m2,01/03/2015\n",
    )


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ('(aggregate (table "till") (max [balance]))', ["12"]),
        ('(select (top (table "till") [balance]) [date])', ["03/04/2024"]),
        ('(aggregate (filter (table "vault") (< [balance] 11)) (sum [balance]))', ["10"]),
        ('(select (join (filter (table "loan") (= [loan_id] 2)) (table "member")) [name])', ["Ben Ito"]),
    ],
)
def test_dates_that_read_two_ways_do_not_block_other_plans_or_their_sql(two_ways, plan, expected):
    answer = two_ways.query(plan)
    assert answer.answers == two_ways.query(answer.sql, language="sql").answers == expected


@pytest.mark.parametrize(
    "plan",
    [
        '(during (table "till") "2024-02")',
        '(latest (table "till"))',
        '(sort (table "till") [date])',
        '(select (table "till") (previous [balance]))',
        '(select (join (table "loan") (table "member")) [name])',
    ],
)
def test_a_plan_that_depends_on_such_dates_names_the_flag(two_ways, plan):
    with pytest.raises(InputError, match="--day-first"):
        two_ways.query(plan)
