import random
import warnings
from collections import Counter
from functools import partial

import pytest

import tkgqa
from indices.errors import InputError
from indices.index import Index
from indices.updating.tables import writing

ORDERS = "order_id,date,city,amount\n1,2024-01-05,Zürich,10\n2,2024-01-06,Oslo,10\n3,2024-02-01,Oslo,4\n"
STAFF = "name,team,salary,from,to\nMira Holm,Nets,100,2019,\nIvo Park,Ropes,90,2015,2018\n"


@pytest.fixture
def file(tmp_path):
    def write(text, name="more.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def built(file, tmp_path):
    def build(text, name="orders", **options):
        return tkgqa.index(file(text, f"{name}.csv"), tmp_path / "index", **options)

    return build


def rows(agent, query="FROM orders"):
    agent = agent._resources.index if hasattr(agent, "ask") else agent
    return [tuple(str(cell) for cell in row) for row in agent.tables.cursor().execute(query).fetchall()]


def changed(counts):
    return {name: count for name, count in counts.items() if count}


def test_rows_are_added_once_however_they_are_saved(built, file):
    agent = built(ORDERS)
    more = file("City;Amount;Date;Order ID\nOslo;4,00;1 Feb 2024;3\nZURICH;2,5;3 March 2024;4\n")
    assert changed(agent.add(more)) == {"added": 1, "unchanged": 1}
    assert changed(agent.add(more)) == {"unchanged": 2}
    assert rows(agent, "SELECT city, sum(amount) FROM orders GROUP BY 1 ORDER BY 1") == [
        ("Oslo", "14.0"),
        ("Zürich", "12.5"),
    ]
    assert rows(agent, "SELECT _source, _line FROM stored.orders WHERE order_id = 4") == [("more.csv", "3")]
    assert agent.query('(objects (facts "order 4" "amount" _))').answers == ["2.5"]


def test_equal_rows_are_added_and_removed_one_for_one(built, file):
    header, row = "date,shop,amount\n", "2024-01-05,Kiosk,4\n"
    agent = built(header + row * 2 + "2024-01-06,Tram,3\n")
    assert changed(agent.add(file(header + row * 3))) == {"added": 1, "unchanged": 2}
    assert changed(agent.remove(file(header + row))) == {"removed": 1}
    assert rows(agent, "SELECT sum(amount) FROM orders") == [("11",)]
    with pytest.warns(UserWarning, match=r"does not hold: 1 \(more\.csv:4\)"):
        assert changed(agent.remove(file(header + row * 3))) == {"removed": 2, "unchanged": 1}


def test_a_row_with_a_known_key_corrects_it_and_keeps_the_cells_that_it_lacks(built, file):
    agent = built(ORDERS)
    with pytest.warns(UserWarning, match="replace an earlier row"):
        assert changed(agent.add(file("order_id,date,amount\n2,2024-01-06,11\n"))) == {
            "added": 1,
            "removed": 1,
        }
    assert rows(agent, "FROM orders WHERE order_id = 2") == [("2", "2024-01-06", "Oslo", "11")]


def test_a_known_name_at_another_time_is_a_new_row(built, file):
    agent = built(STAFF, "staff", subject="name")
    assert changed(agent.add(file("name,team,salary,from,to\nIvo Park,Nets,95,2020,\n"))) == {"added": 1}
    assert agent.schema()[0]["key_repeats"]
    assert agent.query('(objects (facts "Ivo Park" "team" _))').answers == ["Ropes", "Nets"]


def test_a_row_with_an_end_closes_the_open_one(built, file):
    agent = built(STAFF, "staff", subject="name")
    assert changed(agent.add(file(STAFF.replace("2019,", "2019,2023")))) == {"closed": 1, "unchanged": 1}
    assert changed(agent.add(file(STAFF))) == {"unchanged": 2}
    assert rows(agent, 'SELECT name, "to" FROM staff ORDER BY 1') == [
        ("Ivo Park", "2018"),
        ("Mira Holm", "2023"),
    ]


@pytest.mark.parametrize(
    "text", [STAFF, "name,team,salary,since\nMira Holm,Nets,100,2019\nIvo Park,Ropes,90,2015\n"]
)
def test_closing_a_fact_ends_its_row(built, text):
    agent = built(text, "staff", subject="name")
    with pytest.warns(UserWarning, match="whole row"):
        assert changed(agent.close_fact("Mira Holm", "team", end="2023-05-05")) == {"closed": 1}
    assert changed(agent.close_fact("Mira Holm", "team", end="2023-05-05")) == {"unchanged": 1}
    (fact,) = agent.query('(facts "Mira Holm" "team" _)').evidence
    assert (fact.start, fact.end, fact.source) == ("2019", "2023-05-05", "staff.csv:2")
    assert rows(agent, "SELECT count(*), sum(salary) FROM staff") == [("2", "190")]


def test_a_new_column_completes_the_rows(built, file):
    agent = built("town,2019,2020\nEastport,120,130\nWestlow,90,95\n", "towns", relation="boats")
    agent.add(file("town,2019,2020,2021\nEastport,120,130,140\nWestlow,90,95,\n"))
    assert rows(agent, 'SELECT town, "2021" FROM towns ORDER BY 1') == [
        ("Eastport", "140"),
        ("Westlow", "None"),
    ]
    assert [fact.start for fact in agent.query('(facts "Eastport" "boats" _)').evidence] == [
        "2019",
        "2020",
        "2021",
    ]


def test_amounts_in_another_currency_are_not_added_up(built, file):
    agent = built("deal,amount\nAlder,$10\nBirch,$5\n", "deals")
    agent.add(file("deal,amount\nCedar,€7\n"))
    assert rows(agent, "SELECT amount FROM deals") == [("$10",), ("$5",), ("€7",)]


def test_what_is_unclear_changes_nothing(built, file, tmp_path):
    agent = built(ORDERS)
    agent.add(file(ORDERS), table="returns")
    before = Index.open(tmp_path / "index").version
    for change, text, options, message in [
        (agent.add, ORDERS.replace("amount", "Amount"), {}, "several tables: 'orders', 'returns'"),
        (agent.add, "order_id,date,city,amount\n9,03/04/2024,Oslo,1\n", {"table": "orders"}, "--day-first"),
        (agent.add, ORDERS, {"table": "orders", "subject": "city"}, "does not agree with --subject city"),
        (agent.add, STAFF, {"table": "orders"}, "other headings"),
        (agent.remove, STAFF, {}, "headings of no table"),
        (agent.remove, "city,amount\nOslo,4\n", {"table": "nowhere"}, "headings of no table"),
        (agent.remove, "city\nOslo\n", {"table": "orders"}, "fit several"),
    ]:
        with pytest.raises(InputError, match=message):
            change(file(text, "other.csv"), **options)
    assert Index.open(tmp_path / "index").version == before


def test_a_new_table_refers_to_those_that_are_there(built, file):
    agent = built("customer_id,name\n1,Alder\n2,Birch\n3,Cedar\n", "customers")
    assert changed(agent.add(file("order_id,customer_id,amount\n1,2,10\n2,2,4\n3,1,4\n", "orders.csv"))) == {
        "added": 3
    }
    assert agent.query('(objects (facts "order 1" "customer" _))').answers == ["Birch"]


def test_stated_facts_outlast_changes_of_the_tables(built, file):
    agent = built("customer_id,name,city\n1,Alder,Oslo\n2,Birch,Kiel\n", "customers")
    agent.add(file("subject,relation,object\nAlder,supplies,Tern\n"))
    with pytest.warns(UserWarning, match="replace"):
        agent.add(file("customer_id,name,city\n1,Aspen,Bergen\n"))
    assert agent.query('(objects (facts (subjects (facts _ "supplies" "Tern")) "city" _))').answers == [
        "Bergen"
    ]
    assert agent.query('(subjects (facts _ "supplies" "Tern"))').answers == ["Aspen"]
    with pytest.raises(InputError, match=r"a cell of a table's row, at customers\.csv:3"):
        agent.remove(file("subject,relation,object\nBirch,city,Kiel\n"))
    assert changed(agent.remove(file("subject,relation,object\nAspen,supplies,Tern\n"))) == {"removed": 1}
    assert agent.query('(objects (facts _ "city" _))').answers == ["Bergen", "Kiel"]


def test_any_series_of_changes_keeps_the_rows_of_every_version(built, file, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "_MOST_FILES", 3)
    chance, header = random.Random(3), "date,shop,amount\n"

    def row(step):
        amount = chance.choice(["1", "2", "", *["0.5"] * (step > 2), *["tbc"] * (step > 5)])
        return f"2024-01-2{chance.randrange(3)},{chance.choice(['Kiosk', 'Tram'])},{amount}\n"

    live = Counter(["2024-01-20,Kiosk,1\n"] * 2 + [row(0) for _ in range(8)])
    agent, sizes = built(header + "".join(live.elements())), {1: live.total()}
    for step in range(10):
        given = Counter(row(step) for _ in range(4))
        with warnings.catch_warnings(action="ignore"):
            (agent.remove if step % 3 == 2 else partial(agent.add, keep_both=True))(
                file(header + "".join(given.elements()))
            )
        live = live - given if step % 3 == 2 else live | given
        held = rows(agent, "SELECT date, shop, coalesce(\"_written amount\", '') FROM stored.orders")
        assert Counter(f"{','.join(cells)}\n" for cells in held) == live
        sizes[Index.open(tmp_path / "index").manifest.history[-1].number] = live.total()
    manifest = Index.open(tmp_path / "index").manifest
    assert len(manifest.rows) == len(list((tmp_path / "index").glob("rows-*"))) <= 3
    for version, size in sizes.items():
        assert rows(Index.open(tmp_path / "index").at(version), "SELECT count(*) FROM orders") == [
            (str(size),)
        ]
