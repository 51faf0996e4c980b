import csv
from collections import Counter
from random import Random

import polars as pl
import pyoxigraph as ox
import pytest

from indices.building import build_index
from indices.errors import InputError
from indices.exporting import export
from indices.rdf.iris import PREFIXES
from tests.indices.rdf.test_dating import STATEMENTS, WIKIDATA
from tests.indices.rdf.turtle import EX, with_prefixes

NAMES = [
    "Mira Holm",
    "ORION",
    "Orion",
    "김민수",
    'a "b" <c> \\u0022',
    "=1+1",
    "50% / #1",
    "_:race",
    f"{EX}ivo",
    "NA",
]
TIMES = ["-0043", "0000", "0360", "19XX", "198X", "2001", "2004-Q3", "2007-02", "2010-05-06", "2012-03-04T05"]
TIMES += ["2013-03-04T05:06", "2014-03-04T05:06:07", "+12000"]
OBJECTS = {
    "works at": NAMES,
    "REPORTS_TO": NAMES,
    "price": ["-1.5", "0", "1200", "0.000001", "123456789012345.678901"],
    "founded on": ["1999-01-02", "2003-04", "1850", "197X", "2014-03-04T05:06:07"],
    "note": ["one, two", "1984", "true"],
}


def random_table(random):
    rows = [["subject", "relation", "object", "start", "end", "role"]]
    for relation, objects in OBJECTS.items():
        is_dated, roles = random.random() < 0.7, random.choice([[""], ["", "pilot", "a; b"]])
        for _ in range(random.randint(5, 12)):
            start, end = (TIMES[at] for at in sorted(random.sample(range(len(TIMES)), 2)))
            periods = [
                (start, end),
                (start, start),
                (start, ""),
                (start, "unknown"),
                ("", end),
                ("", "present"),
            ]
            when = random.choice([*periods, ("", "")]) if is_dated else ("", "")
            rows.append([random.choice(NAMES), relation, random.choice(objects), *when, random.choice(roles)])
    return rows


def described(index):
    """All that a fact is, but for where it was read."""
    facts, terms = index.facts, index.terms
    times = zip(facts.timing, facts.start, facts.start_precision, facts.end, facts.end_precision, strict=True)
    return Counter(
        (
            *((terms.kind(end[row]), terms.name(end[row])) for end in (facts.subject, facts.object)),
            index.relations.name(facts.relation[row]),
            tuple(map(int, when)),
            tuple(facts.qualifiers(row).items()),
        )
        for row, when in enumerate(times)
    )


def read_back(index, path):
    export(index, path)
    return build_index([path], path.with_name(f"{path.name}-index"))


@pytest.mark.parametrize("seed", range(8))
def test_a_table_reads_back_from_each_format(make_index, tmp_path, seed):
    with (tmp_path / "table.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(random_table(Random(seed)))
    index = build_index([tmp_path / "table.csv"], tmp_path / "index")
    for name in ("out.csv", "out.ttl", "out.nt.gz"):
        again = read_back(index, tmp_path / name)
        assert described(again) == described(index), name
    assert described(read_back(again, tmp_path / "twice.nt")) == described(index)
    things = [{own.terms.key(term) for term in own.facts.subject} for own in (index, again)]
    assert things[0] == things[1]


SOURCES = {
    link: graph.replace("TIMES", ':start "2019"^^xsd:gYear ; :role "pilot"')
    for link, graph in STATEMENTS.items()
}
SOURCES["wikibase"] = WIKIDATA
SOURCES["values"] = (
    ':a :size "07"^^xsd:int, 1.50 ; :code "12.5" ; :says "hei"@no ; :part [ :born "1983-02-01" ] .'
)


@pytest.mark.parametrize("source", SOURCES)
def test_rdf_keeps_its_own_triples_and_reads_back(rdf_index, tmp_path, source):
    index = rdf_index(SOURCES[source])
    assert described(read_back(index, tmp_path / "out.nt")) == described(index)
    own = ox.parse(with_prefixes(SOURCES[source]), ox.RdfFormat.TURTLE)
    named = {quad.triple for quad in own if "_:" not in str(quad)}
    assert named <= {quad.triple for quad in ox.parse(path=tmp_path / "out.nt")}


def test_rdf_with_a_table_reads_back(rdf_and_table, tmp_path):
    table = f"subject,relation,object,date\n{EX}mira,{EX}leads,Kestrel,2023\nAda,met,{EX}mira,\n"
    index = rdf_and_table(SOURCES["reified"] + ':mira rdfs:label "Mira Holm" .', table)
    assert described(read_back(index, tmp_path / "out.ttl")) == described(index)


def test_the_time_model(make_index, tmp_path):
    export(make_index([("Mira Holm", "leads", "Tern", "2019-02", "")]), tmp_path / "out.nt")
    store = ox.Store()
    store.load(path=tmp_path / "out.nt")
    query = """ASK {
        ?who relation:leads entity:Tern ; rdfs:label "Mira Holm" .
        ?fact tk:subject ?who ; tk:relation relation:leads ; tk:object entity:Tern ; tk:time ?time .
        ?time tk:start "2019-02"^^xsd:gYearMonth ; tk:ongoing true ; tk:startPrecision 4 ;
              tk:startMin 20190201000000 ; tk:startMax 20190228235959 }"""
    assert store.query(query, prefixes=PREFIXES)


def test_parquet_holds_what_csv_does(make_index, tmp_path):
    index = make_index([("Mira", "leads", "Tern", "2019", "unknown"), ("Ivo", "speaks", "Sami")])
    export(index, tmp_path / "out.parquet")
    export(index, tmp_path / "out.csv")
    rows = [("Mira", "leads", "Tern", "2019", "unknown"), ("Ivo", "speaks", "Sami", None, None)]
    assert pl.read_parquet(tmp_path / "out.parquet").rows() == rows
    assert pl.read_csv(tmp_path / "out.csv", infer_schema=False).rows() == rows


def test_a_file_that_cannot_be_written(make_index, tmp_path):
    (tmp_path / "out.nt").mkdir()
    with pytest.raises(InputError, match="Cannot write"):
        export(make_index([("Mira", "leads", "Tern")]), tmp_path / "out.nt")
    assert [path.name for path in tmp_path.iterdir()] == ["out.nt"]
