import json
import subprocess
import sys

import numpy as np
import pytest

from indices.index import Index
from indices.terms import TermKind

FACTS = """
    subject,relation,object,start,end,place
    Mira Holm,leads,ORION,2010,2014-06-01,
    Ivo Park,leads,ORION,2014,,Oslo
    Mira Holm,married_to,Ivo Park,2012,,
    Ivo Park,married_to,Mira Holm,2012,,
    E1,visited,Orion,2020-01-05,2020-01-05,
    E2,visited,Orion,2020-01-05,2020-01-05,
    1984,premiere year,1984,,,
    1984,budget,"1,500.50",,,
    1984,is a,Film,,,
    _:m1,winner,김하늘,2021,2021,
"""


@pytest.fixture(scope="module")
def index(make_index):
    labels = "E1,Li Wei\nE2,Li Wei\nE2,Wei the Elder\nORION,ORION\nOrion,Orion\n"
    return Index.open(make_index(FACTS, labels=labels).path)


def test_terms_are_found_by_key_then_name_then_folded_name(index):
    def keys(ref):
        return [index.terms.key(term) for term in index.terms.find(ref)]

    assert (keys("ORION"), keys("Orion"), keys("orion")) == (["ORION"], ["Orion"], ["ORION", "Orion"])
    assert (keys("Li Wei"), keys("wei the elder"), keys("김하늘")) == (["E1", "E2"], ["E2"], ["김하늘"])
    assert keys("nobody") == keys("?") == []
    (elder,) = index.terms.find("E2")
    assert (index.terms.ref(elder), index.terms.aliases(elder)) == ("E2", ("Wei the Elder",))


def test_values_keep_their_kind_and_spelling(index):
    terms = index.terms
    film, year = terms.find("1984")
    assert (terms.kind(film), terms.kind(year), str(terms.time(year))) == (
        TermKind.ENTITY,
        TermKind.TIME,
        "1984",
    )
    (budget,) = terms.find("1500.5")
    assert (terms.number(budget), terms.key(budget)) == (1500.5, "1,500.50")
    assert np.isnan(terms.numbers).sum() == len(terms) - 1
    assert terms.kind(terms.find("_:m1")[0]) == TermKind.EVENT


def test_relations_are_found_by_their_words(index):
    relations = index.relations
    married = relations.find("married_to")
    assert {relations.find(ref) for ref in ("married to", "Married To", "marriedTo")} == {married}
    assert (relations.ref(married), relations.find("owns")) == ("married to", None)
    assert relations.value_kind(relations.find("budget")) == TermKind.NUMBER


def test_a_fact_has_its_source_and_qualifiers(index):
    rows = index.facts.match(None, [index.relations.find("leads")], np.array(index.terms.find("ORION")))
    found = [(index.facts.id[row], index.facts.source(row), index.facts.qualifiers(row)) for row in rows]
    assert found == [(0, "facts.csv:2", {}), (1, "facts.csv:3", {"place": "Oslo"})]


def test_names_are_searched_by_word_and_by_vector(index):
    names = index.names
    assert [names.spelling(entry) for entry in names.with_word("wei")] == [
        "Li Wei",
        "Li Wei",
        "Wei the Elder",
    ]
    assert len(names.with_word("m1")) == 0
    entries, cosines = names.nearest(index.encoder.vector("movie"), 1000)
    assert (names.spelling(entries[0]), len(entries)) == ("Film", len(names))
    assert np.allclose(names.vectors(entries) @ index.encoder.vector("movie"), cosines, atol=1e-5)


def test_the_profile_describes_each_relation(index):
    profile, find = index.profile, index.relations.find
    leads, married, visited = (profile.relations[find(name)] for name in ("leads", "married to", "visited"))
    assert (leads.facts, leads.subjects, leads.objects, leads.interval, leads.one_subject) == (2, 2, 1, 1, 1)
    assert (married.mirrored, leads.mirrored) == (1, 0)
    assert (visited.point, visited.one_subject, visited.one_object) == (1, 0, 1)
    assert [relation.words for relation in profile.relations if relation.typing] == ["is a"]
    assert [relation.words for relation in profile.relations if relation.of_event] == ["winner"]
    leader, spouse, visitor = (2 * find(name) for name in ("leads", "married to", "visited"))
    assert profile.overlap(leader)[[spouse, visitor]].tolist() == [1, 0]
    assert profile.examples(leader + 1) == list(index.terms.find("ORION"))
    lengths = np.linalg.norm(profile.role_vectors[[leader, 2 * find("budget") + 1]], axis=1)
    assert lengths == pytest.approx([1, 0], abs=1e-5)


def test_the_summary_is_plain_data(index):
    summary = json.loads(json.dumps(index.summary()))
    counts = [summary[name] for name in ("facts", "entities", "events", "relations", "time_span", "sources")]
    assert counts == [10, 9, 1, 7, ["2010", "2021"], ["facts.csv"]]


def test_a_graph_with_no_names(make_index):
    index = make_index("_:a,weight,5\n_:b,weight,7\n")
    assert len(index.names.nearest(index.encoder.vector("a"), 3)[0]) == 0
    assert (index.profile.span, index.names.words) == (None, [])


def test_opening_imports_nothing_slow(index):
    code = (
        "import sys; import indices.building; from indices.index import Index; Index.open(sys.argv[1]);"
        "print(*{'polars', 'scipy', 'faiss', 'onnxruntime'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, index.path], text=True).strip() == ""
