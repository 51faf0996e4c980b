import pytest

from indices.text import fold, relation_words


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("  Zoë_O'Brandt (Jr.) ", "zoe o brandt jr"),
        ("ØSTRAßE Łąka", "ostrasse laka"),
        ("ＴＥＲＮ", "tern"),
        ("김하늘, 李明", "김하늘 李明"),
        ("किताब がくせい Йорк", "किताब がくせい йорк"),
    ],
)
def test_fold(text, folded):
    assert fold(text) == folded


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("wasHiredBy", "was hired by"),
        ("REPORTS_TO", "reports to"),
        ("<x_y>", "x y"),
        ("hasISBNCode", "has isbn code"),
        ("<http://example.org/terms#partOf>", "part of"),
    ],
)
def test_relation_words(name, words):
    assert relation_words(name) == words
