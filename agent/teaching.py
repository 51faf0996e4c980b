"""Works out what a user means to teach, and checks it against the index."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import cast, get_args

from rapidfuzz import process

from agent.limits import check_question
from agent.querying import run_query
from agent.resources import Resources
from agent.understanding.taught import language_of, times_in
from indices.errors import InputError
from indices.glossary import Entry, Kind, key_of
from indices.text import fold, relation_words, without_controls
from indices.time.value import MONTH_NAMES, Time
from retriever.lexicon.words import FUNCTION_WORDS
from retriever.timex.words import MONTHS

FISCAL_YEAR = "fiscal year"
_STATEMENT = re.compile(
    r"(.+?)(?:\s+(?:means|is|stands for|starts in|starts on|begins in)\s+|\s*=\s*)(.+)", re.I
)
_FISCAL = re.compile(r"(?:the |our )?(?:fiscal|financial) year")
_QUERY = re.compile(r"\([a-z]|(?:select|with)\s", re.I)
_SIGNS = {
    "divided by": "/",
    "over": "/",
    "times": "*",
    "multiplied by": "*",
    "plus": "+",
    "minus": "-",
    "less": "-",
}
_WORDS = {"/": "divided by", "*": "times", "+": "plus", "-": "minus"}


def entry_for(resources: Resources, words: str, meaning: str | None, kind: str | None, now: Time) -> Entry:
    """Without a `meaning`, `words` is a sentence such as "margin is profit over sales"."""
    if meaning is None:
        if not (said := _STATEMENT.fullmatch(words.strip())):
            raise InputError(f'Say what {words!r} means, as in "margin is profit over sales".')
        words, meaning = said[1].strip("\"'"), said[2].rstrip(".").strip("\"'")
    words, meaning = " ".join(words.split()), meaning.strip()
    check_question(words, resources.settings)
    if set(fold(words).split()) <= FUNCTION_WORDS or not meaning or without_controls(words) != words:
        raise InputError(f"{words!r} cannot be taught: give some words of its own, and what they mean.")
    if kind not in (None, *get_args(Kind)):
        raise InputError(f"There is no kind {kind!r}. There are: {', '.join(get_args(Kind))}.")
    chosen = cast(Kind, kind) or _kind_of(resources, words, meaning)
    if chosen == "question":
        run_query(meaning, language_of(meaning), resources, now, None)
        return Entry(chosen, words, meaning, times_in(resources.taught.rewritten(words, now).text, now))
    check_question(meaning, resources.settings)
    if chosen == FISCAL_YEAR:
        return Entry("fiscal year", FISCAL_YEAR, _month(meaning))
    if chosen == "measure":
        return Entry(chosen, words, _formula(resources, meaning))
    if chosen == "inverse" and resources.has_tables:
        raise InputError("An inverse phrase is for a relation of a graph, and this index has tables.")
    if chosen == "name" and not _is_a_name(resources, meaning):
        raise _unknown(resources, meaning, "name")
    if chosen in ("phrase", "inverse") and not _is_a_heading(resources, meaning):
        raise _unknown(resources, meaning, "relation or column")
    return Entry(chosen, words, meaning)


def _kind_of(resources: Resources, words: str, meaning: str) -> Kind:
    if _FISCAL.fullmatch(fold(words)):
        return "fiscal year"
    if _is_a_heading(resources, meaning):
        return "phrase"
    if _is_a_name(resources, meaning):
        return "name"
    if _pieces(resources, meaning):
        return "measure"
    if _QUERY.match(meaning):
        return "question"
    raise _unknown(resources, meaning, "name, relation, column or formula")


def _month(meaning: str) -> str:
    words = [word for word in fold(meaning).split() if word not in ("1", "1st", "the", "of", "first")]
    if len(words) != 1 or words[0] not in MONTHS:
        raise InputError(f"A fiscal year starts on the first of a month, such as April, not {meaning!r}.")
    return MONTH_NAMES[MONTHS[words[0]] - 1]


def _headings(resources: Resources, numeric: bool = False) -> Iterator[str]:
    if not resources.has_tables:
        relations = resources.graph.relations
        own = (r for r in range(len(relations)) if not numeric or resources.knowledge.is_numeric(r))
        yield from map(relations.name, own)
    for table in resources.index.tables:
        yield from (column.name for column in table.meaning.columns if not numeric or column.type == "number")
        yield from () if numeric else (table.name, table.meaning.noun)


def _is_a_heading(resources: Resources, meaning: str) -> bool:
    if not resources.has_tables:
        return resources.graph.relations.find(meaning) is not None and not re.search(r"[/*+] ", meaning)
    return key_of(meaning).replace("_", " ") in {
        form for name in _headings(resources) for form in (key_of(name), relation_words(name))
    }


def _is_a_name(resources: Resources, meaning: str) -> bool:
    if not resources.has_tables:
        return bool(resources.graph.terms.find(meaning))
    return any(key_of(cell.value) == key_of(meaning) for cell in resources.cells.link(meaning))


def _pieces(resources: Resources, formula: str) -> list[str] | None:
    """The measures, numbers, signs and brackets of a formula, if it is sound arithmetic."""
    measures = {
        form: name for name in _headings(resources, True) for form in (name.lower(), relation_words(name))
    }
    known = sorted(filter(None, [*measures, *_SIGNS]), key=len, reverse=True)
    piece = re.compile(rf"\s*((?:{'|'.join(map(re.escape, known))})(?!\w)|\d+(?:\.\d+)?|[-+*/()])")
    text = formula.lower()
    found = piece.findall(text)
    if piece.sub("", text).strip() or len(found) < 3 or measures.keys().isdisjoint(found):
        return None
    try:
        tree = ast.parse(
            " ".join("m" if one in measures else _SIGNS.get(one, one) for one in found), mode="eval"
        )
    except (SyntaxError, RecursionError, MemoryError):
        return None
    if any(isinstance(node, ast.Call | ast.Tuple) for node in ast.walk(tree)):
        return None
    return [measures.get(one) or _WORDS.get(_SIGNS.get(one, one), one) for one in found]


def _formula(resources: Resources, meaning: str) -> str:
    if not (pieces := _pieces(resources, meaning)):
        measures = ", ".join(list(_headings(resources, True))[:12]) or "none"
        raise InputError(
            f"{meaning!r} is no formula. Join measures and numbers with +, -, * and /. "
            f"The measures are: {measures}."
        )
    return " ".join(pieces).replace("( ", "(").replace(" )", ")")


def _unknown(resources: Resources, meaning: str, what: str) -> InputError:
    known = list(_headings(resources))
    if resources.has_tables:
        known += [cell.value for cell in resources.cells.link(meaning)]
    else:
        names = resources.graph.names
        known += [names.spelling(entry) for entry, _ in resources.knowledge.entities.nearest(meaning, 3)]
    nearest = ", ".join(repr(match[0]) for match in process.extract(meaning, known, processor=fold, limit=3))
    return InputError(
        f"The index has no {what} {meaning!r}. The nearest are {nearest}. "
        'To have the words replaced by any others, teach them as the kind "wording".'
    )
