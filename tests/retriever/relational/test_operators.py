import pytest

from tests.retriever.relational.shop import result

CUSTOMERS, ORDERS, BALANCES, TERMS = (
    f'(table "{name}")' for name in ("customers", "orders", "balances", "terms")
)
SOLD = f"(join {ORDERS} {CUSTOMERS})"
CHAIRS = f'(filter {TERMS} (= [office] "chair"))'
BEN = f'(filter {TERMS} (= [holder] "Ben"))'

CHOOSING = [
    (f'(select (filter {CUSTOMERS} (= [state] "OHIO")) [name])', ["Ada Byrne", "Cléo Diaz"]),
    (f'(select (filter {CUSTOMERS} (= [name] "cleo  diaz")) [State] [credit])', [["Ohio", 70]]),
    (f"(select (filter {CUSTOMERS} (missing [credit])) [name])", ["Dev Rao"]),
    (f"(select (filter {CUSTOMERS} (!= [credit] 100)) [name])", ["Bo Chen", "Cléo Diaz"]),
    (f'(count (filter {ORDERS} (in [item] (or "lamp" "Desk"))))', ["5"]),
    (f'(count (filter {ORDERS} (contains [item] "A")))', ["5"]),
    (f'(count (filter {ORDERS} (= [amount] "tbc")))', ["1"]),
    (f'(count (filter {ORDERS} (> [date] "2023-03")))', ["2"]),
    (f"(count (filter {ORDERS} (<= [date] 2023)))", ["5"]),
    (
        f"(select (filter {CUSTOMERS} (not (in [customer_id] (select {ORDERS} [customer_id])))) [name])",
        ["Dev Rao"],
    ),
    (f"(count (filter {ORDERS} (> [amount] (value (aggregate {ORDERS} (average [amount]))))))", ["2"]),
    (f"(distinct (select {ORDERS} [item]))", ["lamp", "desk", "chair"]),
    (f"(select (limit (sort {CUSTOMERS} (desc [credit])) 2) [name])", ["Ada Byrne", "Cléo Diaz"]),
    (f"(select (top {ORDERS} [amount]) [order_id])", ["5", "7"]),
    (f"(select (bottom {ORDERS} [amount] (by [customer_id])) [order_id])", ["1", "2", "3", "7"]),
    (
        f"(except (select {CUSTOMERS} [state]) (select (filter {CUSTOMERS} (> [credit] 80)) [state]))",
        ["Utah", "Iowa"],
    ),
    (f'(count (or (filter {ORDERS} (= [item] "lamp")) (filter {ORDERS} (= [customer_id] 1))))', ["4"]),
]
COMPUTING = [
    (f"(aggregate {ORDERS} (sum [amount]))", ["71.2"]),
    (f"(aggregate {SOLD} (by [state]) (sum [amount]) (count))", [["Ohio", 60.2, 5], ["Utah", 11, 2]]),
    (f"(aggregate {ORDERS} (median [amount]) (count-distinct [item]) (count [amount]))", [[10.1, 3, 6]]),
    (f"(aggregate {ORDERS} (min [date]) (max [item]))", [["2023-01-05", "lamp"]]),
    (f'(aggregate {CUSTOMERS} (percent (= [state] "Ohio")))', ["50"]),
    (
        f'(aggregate {ORDERS} (- (sum [amount] (where (= [item] "desk"))) '
        '(count (where (= [item] "lamp")))))',
        ["21"],
    ),
    (
        f"(aggregate {CUSTOMERS} (by [state]) (round (share (count))))",
        [["Ohio", 50], ["Iowa", 25], ["Utah", 25]],
    ),
    (
        f"(aggregate {SOLD} (by [customer_id]) [name] (count))",
        [[1, "Ada Byrne", 3], [2, "Bo Chen", 2], [3, "Cléo Diaz", 2]],
    ),
    (f"(select (top (aggregate {ORDERS} (by [item]) (count)) [count]) [item])", ["lamp"]),
    (f"(select (top (aggregate {ORDERS} (by [item]) (sum [amount])) (sum [amount])) [item])", ["lamp"]),
    (f"(select (filter {ORDERS} (= [order_id] 1)) (* [amount] 3) (/ [amount] 0))", [[30.3, None]]),
    (f"(- (count {ORDERS}) (count {CUSTOMERS}))", ["3"]),
    (f"(compare (count {ORDERS}) > (count {CUSTOMERS}))", ["yes"]),
    (
        f"(select {CUSTOMERS} (rank [credit]) (running-sum [credit]))",
        [[1, 100], [3, 150], [2, 220], [None, 220]],
    ),
    (
        f'(select (limit {CUSTOMERS} 1) (concat [name] [credit]) (if (> [credit] 5) "high" "low"))',
        [["Ada Byrne 100", "high"]],
    ),
    # A join never counts a measure twice, unless it is told to.
    (f"(aggregate {SOLD} (sum [credit]))", ["220"]),
    (f"(aggregate {SOLD} (by [item]) (sum [credit]))", [["desk", 150], ["lamp", 150], ["chair", 70]]),
    (f"(aggregate {SOLD} (sum (per-row [credit])))", ["540"]),
    (
        f"(aggregate (left-join {CUSTOMERS} {ORDERS}) (by [state]) (count [order_id]))",
        [["Ohio", 5], ["Utah", 2], ["Iowa", 0]],
    ),
]
TIMES = [
    (
        f'(aggregate (during {ORDERS} (range "2023-01" "2023-05")) (by (coarse month [date])) (count))',
        [["2023-01", 2], ["2023-02", 0], ["2023-03", 2], ["2023-04", 1], ["2023-05", 0]],
    ),
    (f"(aggregate {ORDERS} (by (coarse year [date])) (sum [amount]))", [[2023, 44.2], [2024, 20]]),
    (f'(aggregate (during {ORDERS} "2023-03-02") (by (coarse week [date])) (count))', [["2023-W09", 2]]),
    (f"(select (first {ORDERS}) (part weekday [date]) (shift [date] 1 month))", [[4, "2023-02-05"]]),
    (f"(select (nth {ORDERS} 4) [order_id])", ["3", "4"]),
    (f"(select (last {ORDERS} (by [item])) [order_id])", ["7", "5", "2"]),
    (f"(aggregate (latest {BALANCES}) (sum [balance]))", ["1590"]),
    (f'(select (latest {BALANCES} "2023-02-15") [account] [balance])', [["cash", 100], ["bank", 1000]]),
    (
        f'(change {BALANCES} [balance] "2023-01" "2023-02")',
        [["bank", 500, 1000, 1500, 50], ["cash", 20, 100, 120, 20]],
    ),
    (f'(change {ORDERS} (count) "2023" "2024")', [[-4, 5, 1, -80]]),
    (f"(select {BALANCES} (- [balance] (previous [balance] (by [account]))))", ["20", "-30", "500"]),
    (f"(aggregate {ORDERS} (max (elapsed (previous [date]) [date])))", ["277"]),
    (
        f"(select (top (runs {ORDERS} [item]) [length]) [item] [length] [start] [end])",
        [["lamp", 2, "2023-01-05", "2023-01-20"]],
    ),
    (f"(elapsed (start (first {ORDERS})) (start (last {ORDERS})) month)", ["12"]),
    # The day of a handover belongs to the successor.
    (f'(select (during {CHAIRS} "2005-06-01") [holder])', ["Ben"]),
    (f'(select (during {CHAIRS} "2005-06") [holder])', ["Ana", "Ben"]),
    (f'(select (during {TERMS} "2012-06-01") [holder])', ["Ana", "Di"]),
    (f"(select (during {TERMS} (when {BEN})) [holder] [office])", [["Ana", "clerk"]]),
    (f"(select (first (after {CHAIRS} (when {BEN}))) [holder])", ["Ana"]),
    (f"(select (last (before {CHAIRS} (start {BEN}))) [end])", ["2005-06-01"]),
    (f"(select (during {TERMS} (now)) [holder])", ["Ana"]),
    (f"(when {CHAIRS})", ["2001-03-01/2005-06-01", "2005-06-01/2010-01-15", "2010-01-15/.."]),
    (f"(select (shortest {TERMS}) [holder] (length year))", [["Di", 1]]),
    (f"(aggregate {TERMS} (by [holder]) (duration year))", [["Ana", 23], ["Cy", 5], ["Ben", 4], ["Di", 1]]),
    (f"(duration {BEN})", ["1689"]),
    (
        f'(select (concurrent (as "a" {BEN}) (as "b" {TERMS})) [b.holder] (start) (end))',
        [["Ana", "2005-06-01", "2010-01-15"]],
    ),
    (f'(count (during (dated {TERMS} [end]) "2005"))', ["2"]),
]


@pytest.mark.parametrize(("plan", "expected"), CHOOSING + COMPUTING + TIMES)
def test_result(shop, plan, expected):
    assert result(shop, plan) == expected
