import pytest

from indices.errors import InputError
from indices.terms import TermKind


def table(relation, objects, separator="\t"):
    rows = [("subject", "relation", "object"), *((f"S{n}", relation, o) for n, o in enumerate(objects))]
    return "\n".join(separator.join(row) for row in rows)


def objects_of(graph):
    return [(graph.terms[term].kind.name, graph.terms[term].name) for term in graph.facts["object"]]


@pytest.mark.parametrize(
    ("relation", "cells", "kind", "names"),
    [
        (
            "paid",
            ["1,234.50", "$5", "USD 12", "-3e2", "(7)", "0"],
            "NUMBER",
            ["1234.5", "5", "12", "-300", "-7", "0"],
        ),
        ("paid", ["1.234,50", "2.000", "0,5 €"], "NUMBER", ["1234.5", "2000", "0.5"]),
        ("paid", ["1,234", "1 000 000", "2,000,000"], "NUMBER", ["1234", "1000000", "2000000"]),
        ("share", ["12%", "7"], "NUMBER", ["12", "7"]),
        ("salary", ["1800", "2000"], "NUMBER", None),
        ("premiere", ["1984", "2001"], "TIME", None),
        ("founded", ["950", "1204"], "TIME", ["0950", "1204"]),
        ("premiere", ["5 March 2020", "1999"], "TIME", ["2020-03-05", "1999"]),
        ("wrote", ["1984", "Dry Fen", "Up North"], "ENTITY", None),
        ("badge", ["007", "12", "13", "14", "15", "16"], "ENTITY", None),
        ("card", ["12345678901234567890", "12345678901234567891"], "ENTITY", None),
        ("lives in", ["NA", "None", "null"], "ENTITY", None),
        ("description", ["A quiet harbour"], "TEXT", None),
        ("said", ["It was the wettest spring that anyone on the island could remember"], "TEXT", None),
    ],
)
def test_the_kind_is_decided_per_relation(read, relation, cells, kind, names):
    graph = read(table(relation, cells))
    assert graph.relations[0].value_kind.name == kind
    assert objects_of(graph) == [(kind, name) for name in names or cells]


def test_a_missing_value_among_numbers_stays_a_name(read):
    assert objects_of(read(table("paid", ["5", "NA"]))) == [("NUMBER", "5"), ("ENTITY", "NA")]


def test_a_stray_cell_among_numbers_is_a_bad_row_unless_they_are_names(read):
    text = table("paid", ["1", "2", "3", "4", "5 kg"])
    with pytest.raises(InputError, match=r"facts.csv:6: '5 kg' is not a number.*--type 'paid=entity'"):
        read(text)
    assert read(text, types=("paid=entity",)).relations[0].value_kind == TermKind.ENTITY


def test_a_doubtful_decimal_mark_is_asked_for(read):
    text = table("paid", ["1.234", "7"], ";")
    with pytest.raises(InputError, match="--decimal-comma"):
        read(text)
    assert objects_of(read(text, decimal_comma=True))[0] == ("NUMBER", "1234")


def test_numbers_that_stand_for_things_stay_entities(read):
    assert objects_of(read("1,5,2\n2,5,3\n3,5,40\n"))[2] == ("ENTITY", "40")
    assert objects_of(read("Mira,wrote,1984\n1984,genre,Satire\n"))[0] == ("ENTITY", "1984")
    labelled = read("1,owns,1999\n1,weight,70\n", labels="1,Mira\n1999,Tern\n")
    assert objects_of(labelled) == [("ENTITY", "Tern"), ("NUMBER", "70")]


@pytest.mark.parametrize(
    "labels",
    [
        "E1\tMira Holm\nE1\tHolm, M.\nP1\tworks at\nP1\temployer\nE9\tUnused\n",
        'Name,ID,Note\nMira Holm,E1,\n"Holm, M.",E1,\nworks at,P1,\nemployer,P1,x\n',
    ],
)
def test_labels_give_names_and_then_aliases(read, labels):
    graph = read("E1,P1,E2\n", labels=labels)
    assert [(term.key, term.name, term.aliases) for term in [*graph.terms, *graph.relations]] == [
        ("E1", "Mira Holm", ("Holm, M.",)),
        ("E2", "E2", ()),
        ("P1", "works at", ("employer",)),
    ]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("Mira,1\nTern,2\n", "names no id"),
        ("1,Mira\n2,Tern, Inc.\n", "labels.txt:2: has 3 cells"),
        ("1,Mira\n0,Ivo\n", "labels.txt:2: the id '0' is both an entity and a relation"),
    ],
)
def test_labels_that_would_mislead_are_refused(read, labels, message):
    with pytest.raises(InputError, match=message):
        read("1,0,2\n0,0,1\n", labels=labels)


def test_underscores_are_spaces_only_in_a_file_of_identifiers(facts):
    coded = "<Mira_Holm>,<works_at>,Tern_Ltd\nIvo_Park,<works_at>,i_p@tern.example\n"
    assert facts(coded, "Zoë Brandt,posts as,zoe_b\nAda Lund,posts as,ada\n") == [
        "Mira Holm|works at|Tern Ltd",
        "Ivo Park|works at|i_p@tern.example",
        "Zoë Brandt|posts as|zoe_b",
        "Ada Lund|posts as|ada",
    ]


def test_amounts_in_several_currencies_are_no_numbers(read):
    with pytest.warns(UserWarning, match="never added up"):
        graph = read(table("price", ["$100"]), table("price", ["€200"]))
    assert objects_of(graph) == [("ENTITY", "$100"), ("ENTITY", "€200")]
