"""Each query must give its plan, and that plan the result that SQLite gives."""

import sqlite3

import pytest

from indices.building import BuildOptions, build_index
from indices.index import Index
from indices.time.value import Time
from retriever.local import LocalGraph
from retriever.plan.parser import parse
from retriever.plan.printer import to_text
from retriever.sql_plans.choices import UnsupportedSqlError
from retriever.sql_plans.converting import plans
from retriever.sql_plans.results import agreement, best_plan

HARBOUR = """
CREATE TABLE port (port_id INTEGER PRIMARY KEY, name TEXT, coast TEXT);
CREATE TABLE boat (
    boat_id INTEGER PRIMARY KEY, name TEXT, berths INTEGER, hull TEXT,
    port_id INTEGER REFERENCES port (port_id)
);
CREATE TABLE crossing (
    crossing_id INTEGER PRIMARY KEY, boat_id INTEGER REFERENCES boat (boat_id), fare REAL,
    origin INTEGER REFERENCES port (port_id), goal INTEGER REFERENCES port (port_id)
);
INSERT INTO port VALUES
    (1, 'Skerry', 'north'), (2, 'Holm', 'north'), (3, 'Ness', 'south'), (4, 'Wick', 'east');
INSERT INTO boat VALUES
    (1, 'Tern', 8, 'oak', 1), (2, 'Gannet', 12, 'steel', 1), (3, 'Puffin', 4, 'oak', 2),
    (4, 'Skua', 4, NULL, 3);
INSERT INTO crossing VALUES (1, 1, 20.5, 1, 2), (2, 1, 18, 2, 1), (3, 2, 40, 1, 3), (4, 1, 22, 1, 2);
"""
PORT, BOAT, CROSSING = '(table "port")', '(table "boat")', '(table "crossing")'
SAILED = "boat AS T1 JOIN crossing AS T2 ON T1.boat_id = T2.boat_id"

CASES = {
    "SELECT * FROM BOAT": BOAT,
    "SELECT count(*) FROM boat": f"(count {BOAT})",
    "SELECT count(boat_id) AS n FROM boat": f"(count {BOAT})",
    "SELECT count(hull), count(DISTINCT hull) FROM boat": (
        f"(aggregate {BOAT} (count [hull]) (count-distinct [hull]))"
    ),
    """SELECT b.NAME FROM boat b WHERE hull = "oak" AND berths > '5'""": (
        f'(select (filter {BOAT} (and (= [hull] "oak") (> [berths] 5))) [name])'
    ),
    "SELECT name FROM boat WHERE berths BETWEEN 5 AND 9 OR hull IS NULL": (
        f"(select (filter {BOAT} (or (and (>= [berths] 5) (<= [berths] 9)) (missing [hull]))) [name])"
    ),
    "SELECT * FROM boat WHERE name LIKE '%N%' AND name NOT LIKE 'g%' AND hull IS NOT NULL": (
        f'(filter {BOAT} (and (contains [name] "N") (not (starts-with [name] "g")) (not (missing [hull]))))'
    ),
    "SELECT * FROM port WHERE coast IN ('south', 'east') AND port_id IN (1, 3)": (
        f'(filter {PORT} (and (in [coast] (or "south" "east")) (or (= [port_id] 1) (= [port_id] 3))))'
    ),
    "SELECT CASE WHEN berths > 5 THEN 'big' ELSE 'small' END, round(berths * -1.25, 1) FROM boat": (
        f'(select {BOAT} (if (> [berths] 5) "big" "small") (round (* [berths] -1.25) 1))'
    ),
    # Joins
    f"SELECT T1.name, T2.boat_id, T2.fare FROM {SAILED}": (
        f"(select (join {BOAT} {CROSSING}) [name] [boat_id] [fare])"
    ),
    "SELECT boat.name, coast FROM boat, port WHERE boat.port_id = port.port_id AND berths = 4": (
        f"(select (filter (join {BOAT} {PORT}) (= [berths] 4)) [boat.name] [coast])"
    ),
    "SELECT name FROM crossing JOIN port ON goal = port_id": (
        f"(select (join {CROSSING} {PORT} (= [goal] [port_id])) [name])"
    ),
    "SELECT coast FROM boat JOIN port ON boat_id = port.port_id": (
        f"(select (join {BOAT} {PORT} (= [boat_id] [port.port_id])) [coast])"
    ),
    "SELECT y.name FROM boat x JOIN boat y ON x.berths < y.berths": (
        f'(select (join (as "a" {BOAT}) (as "b" {BOAT}) (< [a.berths] [b.berths])) [b.name])'
    ),
    "SELECT coast FROM port LEFT JOIN boat USING (port_id) WHERE boat.port_id IS NULL": (
        f"(select (filter (left-join {PORT} {BOAT}) (missing [boat.port_id])) [coast])"
    ),
    "SELECT count(*) FROM port p JOIN boat x JOIN boat y ON x.boat_id = y.berths AND y.port_id = p.port_id": (
        f'(count (join (join {PORT} (as "b" {BOAT})) (as "a" {BOAT}) (= [a.boat_id] [b.berths])))'
    ),
    # Groups
    "SELECT count(*), coast FROM port GROUP BY coast": f"(aggregate {PORT} (by [coast]) (count))",
    "SELECT coast FROM port GROUP BY 1": f"(distinct (select {PORT} [coast]))",
    f"SELECT name FROM {SAILED} GROUP BY T2.boat_id HAVING count(*) > 1": (
        f"(select (filter (aggregate (join {BOAT} {CROSSING}) (by [boat_id]) [name] (count)) "
        "(> (count) 1)) [name])"
    ),
    f"SELECT sum(fare), sum(berths) FROM {SAILED}": (
        f"(aggregate (join {BOAT} {CROSSING}) (sum [fare]) (sum (per-row [berths])))"
    ),
    f"SELECT sum(berths) FROM {SAILED} WHERE fare > 21": (
        f"(aggregate (filter (join {BOAT} {CROSSING}) (> [fare] 21)) (sum [berths]))"
    ),
    "SELECT name, max(berths) FROM boat": f"(select (top {BOAT} [berths]) [name] [berths])",
    "SELECT name, min(berths) FROM boat GROUP BY port_id": (
        f"(select (bottom {BOAT} [berths] (by [port_id])) [name] [berths])"
    ),
    # Order
    "SELECT DISTINCT hull FROM boat ORDER BY berths DESC, name": (
        f"(distinct (select (sort {BOAT} (desc [berths]) [name]) [hull]))"
    ),
    "SELECT name FROM boat ORDER BY berths DESC LIMIT 2": f"(select (top {BOAT} [berths] 2) [name])",
    "SELECT name FROM boat ORDER BY berths LIMIT 1": f"(limit (select (sort {BOAT} [berths]) [name]) 1)",
    "SELECT coast, count(*) AS n FROM port GROUP BY coast ORDER BY n DESC LIMIT 1": (
        f"(top (aggregate {PORT} (by [coast]) (count)) (count))"
    ),
    # Subqueries and sets
    "SELECT * FROM boat WHERE berths = (SELECT min(berths) FROM boat)": f"(bottom {BOAT} [berths])",
    "SELECT * FROM boat WHERE berths > (SELECT avg(berths) FROM boat)": (
        f"(filter {BOAT} (> [berths] (value (aggregate {BOAT} (average [berths])))))"
    ),
    "SELECT * FROM boat WHERE berths = (SELECT count(*) FROM port)": (
        f"(filter {BOAT} (= [berths] (count {PORT})))"
    ),
    "SELECT * FROM boat WHERE boat_id NOT IN (SELECT DISTINCT boat_id FROM crossing)": (
        f"(filter {BOAT} (not (in [boat_id] (select {CROSSING} [boat_id]))))"
    ),
    "SELECT max(n) FROM (SELECT coast, count(*) AS n FROM port GROUP BY coast)": (
        f'(aggregate (select (aggregate {PORT} (by [coast]) (count)) [coast] (as "n" (count))) (max [n]))'
    ),
    "SELECT port_id FROM port EXCEPT SELECT origin FROM crossing EXCEPT SELECT DISTINCT goal FROM crossing": (
        f"(except (select {PORT} [port_id]) (select {CROSSING} [origin]) (select {CROSSING} [goal]))"
    ),
    "SELECT name FROM port UNION SELECT name FROM boat ORDER BY name LIMIT 1": (
        f"(bottom (or (select {PORT} [name]) (select {BOAT} [name])) [name])"
    ),
}


@pytest.fixture(scope="module")
def harbour(tmp_path_factory):
    folder = tmp_path_factory.mktemp("harbour")
    database = sqlite3.connect(folder / "harbour.sqlite")
    database.executescript(HARBOUR)
    build_index([folder / "harbour.sqlite"], folder / "index", BuildOptions())
    index = Index.open(folder / "index")

    def convert(sql, expected=None):
        options = list(plans(sql, [table.meaning for table in index.tables]))
        session = LocalGraph(index).session(Time.of(2024))
        return best_plan(options, session.cells, expected or database.execute(sql).fetchall())

    yield convert
    database.close()


@pytest.mark.parametrize("sql", CASES)
def test_a_query_gives_the_natural_plan_with_its_result(harbour, sql):
    outcome = harbour(sql)
    assert (to_text(outcome.plan), outcome.agreement) == (CASES[sql], "same")
    assert parse(CASES[sql]) == outcome.plan


def test_a_column_that_sqlite_takes_from_any_row_of_its_group_is_refused(harbour):
    outcome = harbour("SELECT name, count(*) FROM port GROUP BY coast")
    assert outcome.agreement == "refused"
    assert outcome.refusal.startswith("One value of [name] is needed")


def test_where_no_plan_agrees_the_natural_one_is_kept(harbour):
    outcome = harbour("SELECT * FROM boat ORDER BY berths LIMIT 1", [["Auk"]])
    assert (to_text(outcome.plan), outcome.agreement) == (f"(bottom {BOAT} [berths])", "different")


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT FROM WHERE", "cannot be read"),
        ("DELETE FROM boat", "nothing for DELETE"),
        ("SELECT * FROM ferry", "no table ferry"),
        ("SELECT mast FROM boat", "no column mast"),
        ("SELECT * FROM boat LIMIT 1 OFFSET 1", "nothing for OFFSET"),
        ("SELECT * FROM boat WHERE name LIKE 'T_rn'", "nothing for name LIKE"),
        ("SELECT name FROM port UNION ALL SELECT name FROM boat", "nothing for SELECT"),
        (
            "SELECT * FROM boat WHERE EXISTS (SELECT * FROM port WHERE port.port_id = berths)",
            "query around it",
        ),
    ],
)
def test_what_plans_cannot_say_is_named(harbour, sql, message):
    with pytest.raises(UnsupportedSqlError, match=message):
        harbour(sql)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([["b", "2001-05-03"], [0.3, "a"]], "same"),
        ([["b", "2001-05-03"], [0.3, "a"], [0.3, "a"]], "same rows"),
        ([["a", "2001-05-03"], [0.3, "b"]], "different"),
        ([["b", "2001-05-03"], [0.301, "a"]], "different"),
        ([["b", "2001-05-03"]], "different"),
    ],
)
def test_results_agree_whatever_their_order_or_spelling(given, expected):
    assert agreement([("A", 0.1 + 0.2), ("b", "May 3, 2001")], given) == expected
