import pytest

from agent.as_of import read_as_of
from indices.errors import InputError


@pytest.mark.parametrize("text", ["2024-03-25", "25/03/2024", "3/25/2024", "2024/03/25", "25 March 2024"])
def test_spellings_with_one_meaning_are_read(text):
    assert str(read_as_of(text)) == "2024-03-25"


@pytest.mark.parametrize(
    "text", ["198X", "19XX", "2024-Q3", "-0043-03-15", "2024-03-01T09", "2024-03-01T09:30"]
)
def test_what_is_printed_is_read_back(text):
    assert str(read_as_of(text)) == text


@pytest.mark.parametrize("text", ["01/02/2024", "45292", "20240325"])
def test_others_are_refused(text):
    with pytest.raises(InputError, match="ambiguous"):
        read_as_of(text)
