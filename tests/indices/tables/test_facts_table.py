from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest

from indices.errors import InputError
from indices.tables.facts import facts_table, load_facts
from indices.tables.members import load_members

POSTS = """
    subject,relation,object,start,end,Number
    Ada,leads,Mill,2001-02-03,2004-05-06,first
    Bo,leads,Mill,2004-05-06,,
    Cy,leads,Dock,2002-01-01,unknown,
    Mill,output,0.1,2003-01-01,2003-01-01,
    Dock,output,0.2,2003-01-01,2003-01-01,
    Ada,born,1970,,,
"""
ZOO = """
    :Cat rdfs:subClassOf :Animal .
    :tom a :Cat ; rdfs:label "Tom" ; :weight 4.5 ; :eats :fish, :milk ; :keeper :k1 ;
        :born "2019-03-01"^^xsd:date .
    :rex a :Animal, :Cat ; rdfs:label "Rex" ; :weight 30 ; :keeper :k2 .
    :k1 rdfs:label "Kim" . :k2 rdfs:label "Kim" .
"""


def rows(index, query):
    return index.tables.cursor().execute(query).fetchall()


def test_each_fact_is_a_typed_and_cited_row(make_index):
    index = make_index(POSTS)
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(load_facts, [index] * 3)) == [facts_table(index)] * 3
    assert rows(index, 'SELECT subject, start, "end", "Number (qualifier)" FROM facts LIMIT 2') == [
        ("Ada", date(2001, 2, 3), date(2004, 5, 6), "first"),
        ("Bo", date(2004, 5, 6), None, None),
    ]
    assert rows(index, "SELECT sum(number), max(time) FROM facts") == [(Decimal("0.3"), 1970)]
    assert rows(index, 'SELECT _source, _line, "_state end", "_written end" FROM stored.facts LIMIT 3') == [
        ("facts.csv", 2, None, "2004-05-06"),
        ("facts.csv", 3, 2, "present"),
        ("facts.csv", 4, 1, "unknown"),
    ]


@pytest.mark.parametrize(
    ("times", "storage", "values"),
    [
        (["1990", "2001"], "year", [1990, 2001]),
        (["1990-04", "2001-12"], "date", ["1990-04", "2001-12"]),
        (["1990-04-01T10:30", "2001-12-01T00:00"], "timestamp", None),
        (["1990", "2001-12-31", "-0043-03-15"], "period", ["1990", "2001-12-31", "-0043-03-15"]),
        (["1990", "-4000000"], "year", [1990, None]),
    ],
)
def test_times_are_stored_by_their_precisions(make_index, times, storage, values):
    index = make_index([(f"Ship {at}", "left", "Port", time) for at, time in enumerate(times)])
    assert [encoding.storage for encoding in load_facts(index).encodings[3:5]] == [storage] * 2
    assert rows(index, 'SELECT "_written start" FROM stored.facts') == [(time,) for time in times]
    if values:
        assert rows(index, 'SELECT start, "end" FROM facts') == [(value, value) for value in values]


def test_a_class_has_a_row_for_each_member(rdf_index):
    index = rdf_index(ZOO)
    table = load_members(index, "Animal")
    assert rows(index, "SELECT name, weight, born, keeper FROM Animal ORDER BY weight") == [
        ("Tom", Decimal("4.5"), date(2019, 3, 1), "Kim"),
        ("Rex", Decimal(30), None, "Kim"),
    ]
    assert rows(index, "SELECT count(DISTINCT keeper_id) FROM Animal") == [(2,)]
    assert "eats" in table.notes[0]
    with pytest.raises(InputError, match="no class named 'Tom'"):
        load_members(index, "Tom")


def test_qualifiers_are_numbers_and_times(make_index):
    index = make_index(
        """
        subject,relation,object,start,fee,currency,signed,zip,due
        Ada,plays for,Mill,2001,"1,200.50",EUR,3 Feb 2001,01234,01/02/2001
        Bo,plays for,Mill,2002,900,EUR,2000-12-31,20001,03/04/2002
        Cy,plays for,Dock,2003,900,EUR,2000-12-31,20001,03/04/2002
        Di,plays for,Dock,2004,tbc,,,,
    """,
        end="none",
    )
    table = load_facts(index)
    assert rows(index, "SELECT sum(fee), min(signed), min(zip) FROM facts") == [
        (Decimal("3000.5"), date(2000, 12, 31), "01234")
    ]
    assert rows(index, 'SELECT "_written fee" FROM stored.facts WHERE "_state fee" = 1') == [("tbc",)]
    assert table.meaning.column("fee").unit_column == "currency"
    assert table.encodings[table.meaning.columns.index(table.meaning.column("due"))].ambiguity


def test_a_flag_decides_how_a_qualifier_reads(make_index):
    index = make_index("subject,relation,object,date,due\nAda,paid,Mill,2001,01/02/2001", day_first=True)
    load_facts(index)
    assert rows(index, "SELECT due FROM facts") == [(date(2001, 2, 1),)]
