import json

import pytest

from tests.indices.rdf.turtle import EX

STATEMENTS = {
    "reified": "[] a rdf:Statement ; rdf:subject :mira ; rdf:predicate :leads ; rdf:object :tern ; TIMES .",
    "annotated": ":mira :leads :tern {| TIMES |} .",
    "subject": ":mira :leads :tern ; TIMES .",
    "object": ":mira :leads :tern . :tern TIMES .",
}
WIKIDATA = """
wd:P39 rdfs:label "position held"@en . wd:P1365 rdfs:label "replaces"@en . wd:P569 rdfs:label "birth"@en .
wd:Q1 rdfs:label "Mira"@en . wd:Q2 rdfs:label "mayor"@en . wd:Q3 rdfs:label "Ivo"@en .
wd:Q1 wdt:P39 wd:Q2 ; p:P39 :s1, :s2, :s3 ; p:P569 :s4 .
:s1 a wikibase:Statement ; wikibase:rank wikibase:NormalRank ; ps:P39 wd:Q2 ; pq:P1365 wd:Q3 ;
    pq:P580 "2001-01-01T00:00:00Z"^^xsd:dateTime ; pqv:P580 :year ;
    pq:P582 "2005-06-07T00:00:00Z"^^xsd:dateTime .
:s2 ps:P39 wd:Q2 ; pq:P580 "2010-02-03T00:00:00Z"^^xsd:dateTime ; pq:P582 [] .
:s3 wikibase:rank wikibase:DeprecatedRank ; ps:P39 wd:Q3 .
:s4 ps:P569 "1970-01-01T00:00:00Z"^^xsd:dateTime ; psv:P569 :year .
:year a wikibase:TimeValue ; wikibase:timePrecision 9 .
"""


@pytest.mark.parametrize("link", STATEMENTS)
@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (':startDate "2019"^^xsd:gYear ; :endDate "2022-11-23"^^xsd:date', "interval 2019 2022-11-23"),
        (':validFrom "2019-03-05"', "ongoing 2019-03-05"),
        (':start "2019-03-05" ; :end "unknown"', "unknown_end 2019-03-05"),
        (':until "2022-11-23"^^xsd:date', "unknown_start 2022-11-23"),
        (':date "-0043-03-15"^^xsd:date', "point -0043-03-15"),
    ],
)
def test_times_from_each_kind_of_node(turtle, content, link, times, expected):
    graph = STATEMENTS[link].replace("TIMES", times) + ' :x :end "2000-01-01", "2001-01-01" .'
    assert [fact for fact in turtle(graph) if "leads" in fact] == [f"mira|leads|tern {expected}"]
    assert content(graph).rdf.layouts[f"{EX}leads"].link == link


def test_wikidata_statements(turtle, content):
    assert turtle(WIKIDATA) == [
        "Mira|position held|mayor interval 2001 2005-06-07",
        "Mira|position held|mayor unknown_end 2010-02-03",
        "Mira|birth|1970",
    ]
    graph = content(WIKIDATA)
    assert json.loads(graph.qualifiers[graph.facts["qualifiers"][0]]) == {"replaces": "Ivo"}


def test_a_triple_may_hold_twice_or_be_only_quoted(turtle):
    assert turtle("""
        :mira :leads :tern {| :date "2001"^^xsd:gYear |} {| :date "2003"^^xsd:gYear |} .
        << :ivo :leads :tern >> :date "2002"^^xsd:gYear .
        :ada :leads :tern .
    """) == [
        "mira|leads|tern point 2001",
        "mira|leads|tern point 2003",
        "ivo|leads|tern point 2002",
        "ada|leads|tern",
    ]


def test_another_date_is_a_value_and_dates_nothing(turtle):
    assert turtle(':mira :born "1983-02-01"^^xsd:date ; :leads :tern .') == [
        "mira|born|1983-02-01",
        "mira|leads|tern",
    ]


def test_flags_name_the_time_properties_and_the_open_end(turtle):
    graph = ':mira :leads :tern {| :appointed "01/02/2020" |} .'
    options = {"start": "appointed", "day_first": True, "open_end": ("leads=unknown",)}
    assert turtle(graph, **options) == ["mira|leads|tern unknown_end 2020-02-01"]


@pytest.mark.parametrize(
    ("times", "fault"),
    [
        (':start "2020-01-01" ; :end "2019-01-01"', "ends before it starts"),
        (':start "2020-01-01", "2021-01-01"', "several starts"),
        (':start "01/02/2020"', "cannot be read in just one way"),
    ],
)
def test_faulty_times_date_nothing_and_are_reported(turtle, times, fault):
    with pytest.warns(UserWarning, match=f"graph.ttl:2: .*{fault}"):
        assert turtle(f"\n:mira :leads :tern {{| {times} |}} .") == ["mira|leads|tern"]
