import random

import pytest

from indices.errors import InputError
from indices.time.parsing import parse_time
from indices.time.value import Precision, Time


@pytest.mark.parametrize("precision", Precision)
def test_parsing_inverts_printing(precision):
    chance = random.Random(precision.value)
    for _ in range(200):
        time = Time(chance.randint(-(10**12), 10**12), Precision.SECOND).coarsen(precision)
        assert parse_time(str(time)) == time


def test_early_years_order_rightly():
    assert parse_time("-0043") < parse_time("0000") < parse_time("0360") < parse_time("12000")


@pytest.mark.parametrize("text", ["", "soon", "2021-02-29", "2021-13", "2021-00", "2021-Q5", "2021-01-01T24"])
def test_other_text_is_refused(text):
    with pytest.raises(InputError, match="is not a time"):
        parse_time(text)
