"""Tests and orders of text. What matches is looked up in the index, and listed in the query."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable

from indices.storage.segments import LONGEST_NAMED_TEXT
from retriever.sparql.compiling.blocks import Block
from retriever.sparql.compiling.expressions import FALSE, Expr, call
from retriever.sparql.relational.values import Value, Vocabulary, only_if, unsaid

MOST_LISTED = 1000
_TESTS: dict[str, Callable[[str, str], bool]] = {
    "contains": str.__contains__,
    "starts-with": str.startswith,
    "ends-with": str.endswith,
}
_SPACES = re.compile("[ \t\n\f\r\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")


def lowered(text: str) -> str:
    """Without case, accents or repeated spaces, as in the SQL of the exact back end."""
    if not text.isascii():
        letters = (one for one in unicodedata.normalize("NFD", text) if unicodedata.category(one)[0] != "M")
        # Letter by letter, so that a final sigma is lowered as any other.
        text = "".join(map(str.lower, unicodedata.normalize("NFC", "".join(letters))))
    return _SPACES.sub(" ", text.lower())


def folded(text: str) -> str:
    return lowered(text).strip(" ")


def equals(block: Block, value: Value, words: str) -> Expr:
    """A stored column that has the very spelling is not searched for others."""
    vocabulary = _vocabulary(value, is_short=len(words) <= LONGEST_NAMED_TEXT)
    spellings, wanted = vocabulary.spellings().items(), folded(words)
    found = [id for id, spelling in spellings if spelling == words]
    if not found:
        found = [id for id, spelling in spellings if folded(spelling) == wanted]
        found = [] if found and vocabulary.is_stored(words) else found
    return _among(block, value, vocabulary, found)


def test(block: Block, name: str, value: Value, words: str) -> Expr:
    vocabulary, wanted = _vocabulary(value), lowered(words)
    found = (id for id, spelling in vocabulary.spellings().items() if _TESTS[name](lowered(spelling), wanted))
    return _among(block, value, vocabulary, found)


def _vocabulary(value: Value, is_short: bool = False) -> Vocabulary:
    vocabulary = value.need("text").vocabulary
    if vocabulary is None or not (vocabulary.is_whole or is_short):
        raise unsaid(f"a test of {value.called} that ignores accents, since its texts are not all known")
    return vocabulary


def _among(block: Block, value: Value, vocabulary: Vocabulary, ids: Iterable[int]) -> Expr:
    if len(listed := sorted(ids)) > MOST_LISTED:
        raise unsaid(f"a test that more than {MOST_LISTED:,} texts of {value.called} pass")
    options = dict.fromkeys(map(vocabulary.write, listed))
    return value.expr.among(options) if options else only_if(block, value.is_known(block), FALSE)


def check_comparable(one: Value, other: Value) -> None:
    """Raises unless the two texts are equal just where they are the same RDF term."""
    if one.usable().is_node == other.usable().is_node:
        is_exact = one.is_id or other.is_id
        if (one.is_term and other.is_term) or (one.is_id and other.is_id) or (is_exact and not one.is_node):
            return
        pairs = {
            (folded(spelling), id if one.is_node else spelling)
            for value in (one, other)
            for id, spelling in _vocabulary(value).spellings().items()
        }
        is_one_to_one = len(pairs) == len(dict(pairs)) == len({term for _, term in pairs})
        if is_one_to_one and not is_exact:
            return
    raise unsaid(f"whether {one.called} and {other.called} are alike but for case, accents or spacing")


def sort_keys(block: Block, value: Value, has_labels: bool) -> list[Expr] | None:
    """None unless the texts are plain ASCII. With `has_labels`, each thing's one label is its name."""
    vocabulary, text = value.vocabulary, value.expr
    if (
        vocabulary is None
        or not vocabulary.is_whole
        or not all(map(str.isascii, vocabulary.spellings().values()))
    ):
        return None
    if value.is_node:
        if not has_labels or value.is_id or not value.is_total:
            return None
        text = block.variable("label")
        block.offer(text, f"{value.expr} rdfs:label {text} .")
    return [call("LCASE", text), text]
