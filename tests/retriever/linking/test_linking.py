import pytest

from retriever.lexicon.vectors import LexiconVectors
from retriever.linking.entities import EntityLinker
from retriever.linking.looks import Looks
from retriever.linking.relations import RelationLinker
from retriever.linking.senses import name_parts
from retriever.linking.tokens import span, tokenize
from retriever.linking.wordings import Wordings
from retriever.local import LocalGraph

ROWS = [
    ("Renée Okafor", "REPORTS_TO", "Martin Szabo"),
    ("Renée Okafor", "wasBornIn", "Peru"),
    ("Martin Szabo", "worksAt", "Northern Power Authority"),
    ("Martin Szabo", "worksAt", "Trade Ministry (Peru)"),
    ("Renée Okafor", "team_captain", "Lima Football Club"),
    ("Martin Szabo", "team_captain", "Leeds United"),
    ("Leeds United", "won", "2019 Coast Cup"),
    ("Lima Football Club", "won", "2021 Coast Cup"),
]


@pytest.fixture(scope="module")
def graph(make_index):
    return LocalGraph(make_index(ROWS))


@pytest.fixture(scope="module")
def triggers(graph):
    vectors = LexiconVectors.of(graph.encoder)
    linker = RelationLinker(graph, vectors, Wordings(graph, vectors, Looks(graph, vectors), {}))

    def find(text):
        tokens = tokenize(text)
        found = linker.link(tokens, span(0, len(tokens) - 1))
        return {(t.relation, t.side) for t in found if "loose" not in t.signals}

    return find


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("renee okafor", "Renée Okafor"),
        ("Szabo", "Martin Szabo"),
        ("Okafro", "Renée Okafor"),
        ("NPA", "Northern Power Authority"),
        ("Peruvian", "Peru"),
        ("Peruvian trade ministry", "Trade Ministry (Peru)"),
        ("Ministry of Commerce of Peru", "Trade Ministry (Peru)"),
    ],
)
def test_a_name_is_found_as_people_write_it(graph, written, name):
    tokens = tokenize(f"ask {written}")
    whole = [m for m in EntityLinker(graph, {}).link(tokens) if m.mask == span(1, len(tokens) - 1)]
    assert name in {graph.terms.name(mention.terms[0]) for mention in whole if not mention.family}


def test_editions_form_one_family_under_their_longest_shared_words(graph):
    mentions = EntityLinker(graph, {}).link(tokenize("the Coast Cup"))
    assert [mention.family for mention in mentions if mention.family] == ["coast cup"]


@pytest.mark.parametrize(
    ("text", "relation", "side"),
    [
        ("who reported to her", "REPORTS_TO", 0),
        ("her birthplace", "wasBornIn", 1),
        ("his employer", "worksAt", 1),
        ("who employs him", "worksAt", 1),
        ("who captained them", "team_captain", 0),
    ],
)
def test_a_wording_stands_for_a_relation_from_one_side(graph, triggers, text, relation, side):
    assert (graph.relations.find(relation), side) in triggers(text)


def test_alternatives_in_a_name_are_one_part_and_a_light_verb_is_marked():
    parts = name_parts("Make a loan or gift (of money)")
    assert [(sorted(part.roots), part.light) for part in parts] == [
        (["mak"], True),
        (["gift", "loan"], False),
    ]
