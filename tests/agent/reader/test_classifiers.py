import pytest

from agent.routes.read.classifiers import Classifiers
from indices.encoder import Encoder


@pytest.mark.parametrize(
    ("question", "is_complex", "wants"),
    [
        ("Who audited Kestrel Mining in 2014?", False, "entity"),
        ("Who audited Kestrel Mining just after Pell and Rowe did?", True, "entity"),
        ("In which year did Pell first audit Kestrel Mining?", False, "time"),
        ("How many firms audited Kestrel Mining?", False, "number"),
        ("Did Pell audit Kestrel Mining before 2010?", False, "yes/no"),
        ("How did things develop between Pell and Kestrel Mining in 2010?", False, "summary"),
    ],
)
def test_the_shipped_heads_class_questions_about_any_graph(question, is_complex, wants):
    assert Classifiers(Encoder()).classify(question)[:2] == (is_complex, wants)
