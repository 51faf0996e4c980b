"""What the words of a heading or a table's name hint at. The values have the last word."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import dropwhile

from indices.tables.nouns import singular
from indices.text import relation_words

Words = tuple[str, ...]


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


OWN_ID = vocabulary("id uuid guid identifier key pk")
"""Words for a column that can tell rows apart."""
CODE = OWN_ID | vocabulary("fk code cd no nr num nbr number ref reference")
NAME = vocabulary("name title label")
NOTE = vocabulary("note comment remark description desc summary detail")
TIME = vocabulary("date time timestamp datetime year day month quarter week season period when ts dt yr")
TRANSACTION = vocabulary("sale purchase expense payment order transaction receipt donation visit trade")
"""What happens at a time, as opposed to what is observed."""
_FILLER = vocabulary(
    "data dataset database db table tbl dim fact ref sheet file frame export extract dump report list all "
    "raw clean cleaned final copy new old sample test train master main info csv tsv json xlsx "
    "untitled v of the daily weekly monthly quarterly yearly annual q"
)
_GLUED = re.compile(r"(\w{3,}?)(?<!a)(id)|(\w+?)(name|code|date)(?<!update)(?<!candidate)(?<!surname)")
_ENDS_IN_ID = re.compile(r".*(val|liqu|sol|hybr|gr|cov|ac|flu|rap|hum|lip|pyram|o|orch|madr|dav|b)id")


@lru_cache(maxsize=20_000)
def words_of(heading: str) -> Words:
    """`CustomerIDs`, `customerid` and `Customer #` give ("customer", "id") or ("customer", "number")."""
    spaced = re.sub(r"(?<=[^\W\d])(?=\d)", " ", heading.replace("#", " number ").replace("IDs", "Id"))
    spaced = re.sub(r"(?<=[A-Z])ID\b", "Id", spaced) if not spaced.isupper() else spaced
    words: list[str] = []
    for word in relation_words(re.sub(r"(?<=[A-Z])(?=Id\b)", " ", spaced)).split():
        glued = None if _ENDS_IN_ID.fullmatch(word) else _GLUED.fullmatch(word)
        words += filter(None, glued.groups()) if glued else [word]
    return tuple(map(singular, words))


def thing_named(words: Words) -> Words:
    """What a column identifies or names: "customer" for `customer id` or `name of customer`."""
    thing = (word for word in words if word not in CODE | NAME and not word.isdigit())
    return tuple(dropwhile({"of", "the", "column"}.__contains__, thing))


def table_words(name: str) -> Words:
    """The words of a table's name that say what it holds: "order" for `all_orders_2024_export`."""
    words = words_of(name.rpartition(".")[2] if re.fullmatch(r"[a-zA-Z_]+\.\w+", name) else name)
    if re.fullmatch(r"Book ?\d+", name):
        return ()
    return tuple(word for word in words if word not in _FILLER and not word.isdigit())


def abbreviates(short: Words, long: Words) -> bool:
    """`emp` and `dept` abbreviate their nouns, and `po` abbreviates "purchase order"."""
    letters, whole = "".join(short), "".join(long)
    if not letters or not whole.startswith(letters[0]):
        return False
    remaining = iter(whole)
    return all(letter in remaining for letter in letters)
