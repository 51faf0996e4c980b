"""Questions about the tables themselves, such as "what columns are there?"."""

from __future__ import annotations

import re

from agent.answering.answer import Answer
from agent.answering.wording import listed, sentence
from indices.index import Index
from indices.summary import described_tables
from indices.text import fold, relation_words

_ASKING = r"(?:(?:what|which)(?: are| is| s)?|list|show(?: me)?|(?P<count>how many))(?: all)?(?: the)?"
_HAVING = (
    r"(?: (?:are|is|do|does|there|we|i|you|it|have|has|in|of|available|exist|here|contain|the|this|my|our))*"
)
_DATA = r"(?:data|dataset|data set|table|tables|file|database|sheet|spreadsheet|index)"
_PARTS = re.compile(
    rf"{_ASKING} (?P<part>columns|fields|headings|column names|tables|sheets){_HAVING}"
    rf"(?: (?P<table>.+?))??(?: {_DATA})?{_HAVING}"
)
_WHOLE = re.compile(
    rf"(?:describe|explain|tell me about|what(?: is| s) in) (?:the|this|my|our) (?:{_DATA}|schema)"
    rf"|what(?: is| s) (?:the schema|(?:the|this) {_DATA} about)|what data (?:is there|do (?:we|i|you) have)"
)


def about_the_data(question: str, index: Index, max_names: int) -> Answer | None:
    """None for any other question."""
    words, tables = fold(question), list(index.tables)
    if len(words) > 100:
        return None
    if _WHOLE.fullmatch(words):
        lines = [line for own in described_tables(index).values() for line in own["description"]]
        return _answer(question, [own.name for own in tables], "\n".join(lines), "the schema of the tables")
    if not (asked := _PARTS.fullmatch(words)):
        return None
    # A table of wheat has fields, and one of a restaurant has tables.
    headings = {
        fold(name)
        for own in tables
        for name in (own.meaning.noun, *(column.name for column in own.meaning.columns))
    }
    if asked["table"] and not re.fullmatch(_DATA, asked["table"]):
        tables = [
            own for own in tables if asked["table"] in (relation_words(own.name), fold(own.meaning.noun))
        ]
    if not tables or headings & {asked["part"], asked["part"][:-1]}:
        return None
    if asked["part"] in ("tables", "sheets"):
        names, reading = [own.name for own in tables], "the tables"
    else:
        prefixes = [f"{own.name}." * (len(tables) > 1) for own in tables]
        names = [
            prefix + column.name
            for prefix, own in zip(prefixes, tables, strict=True)
            for column in own.meaning.columns
        ]
        reading = f"the columns of {listed([own.name for own in tables], max_names)}"
    if asked["count"]:
        return _answer(
            question, [str(len(names))], f"{len(names)}.", f"the number of {reading.removeprefix('the ')}"
        )
    return _answer(question, names, sentence(listed(names, max_names)), reading)


def _answer(question: str, names: list[str], text: str, reading: str) -> Answer:
    return Answer(
        question=question,
        status="answered",
        answers=names,
        answer_ids=names,
        text=text,
        reading=reading,
        confidence=1.0,
        route="plan",
    )
