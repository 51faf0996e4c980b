from decimal import Decimal

import pytest

from agent.understanding.numerals import numerals
from retriever.linking.tokens import tokenize


def read(text):
    return [(found.value, found.position) for found in numerals(text, tokenize(text))]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,250", "1250"),
        ("over -3.5", "-3.5"),
        ("4.1 million", "4100000"),
        ("than .5 million", "500000"),
        ("$2.5bn", "2500000000"),
        ("300 m", "300"),
        ("1e6", "1000000"),
        ("a million", "1000000"),
        ("half a million", "500000"),
        ("twenty-two", "22"),
        ("five hundred thousand", "500000"),
        ("two hundred and ten", "210"),
        ("one million two hundred thousand", "1200000"),
        ("twice", "2"),
    ],
)
def test_a_number_is_read_whole(text, value):
    assert read(text) == [(Decimal(value), False)]


@pytest.mark.parametrize(
    ("text", "value"), [("3rd", 3), ("thirteenth", 13), ("twenty-first", 21), ("fortieth", 40)]
)
def test_a_position_is_read_whole(text, value):
    assert read(text) == [(value, True)]


def test_a_run_of_digits_too_long_to_be_exact_is_no_number():
    assert read("9" * 400) == []
