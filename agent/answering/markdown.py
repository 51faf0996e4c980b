"""An answer as short Markdown, in which nothing from the graph or the question is markup."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Sequence

from agent.answering.answer import Answer
from agent.answering.offers import is_offer
from agent.answering.wording import fact_period, grounds, rounded, score, step_line, worth_showing
from agent.understanding.decision import Choice
from indices.text import without_controls
from retriever.result import Evidence, ResultTable
from retriever.sql import values

_FACTS = 10
_ROWS = 20

# Chat clients read `\[`, `\(` and `$` as mathematics, so these become character references, not escapes.
# The same breaks up what would be linked unasked: `https://`, `www.` and mail addresses.
_REFERENCED = re.compile(r"[<\[\]$\\]|&(?=#?\w+;)|:(?=//)|(?<=www)\.|(?<=\S)@(?=\S)", re.IGNORECASE)
_ESCAPED = re.compile(r"[*`~|]|(?<![^\W_])_|_(?![^\W_])|^[#>+]|^-(?=[ -]|$)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def plain(text: str) -> str:
    """One line that any Markdown reader shows as it is."""
    text = _REFERENCED.sub(lambda match: f"&#{ord(match[0])};", without_controls(" ".join(text.split())))
    return _LIST_NUMBER.sub(r"\1\\\2", _ESCAPED.sub(r"\\\g<0>", text))


def unescaped(markdown: str) -> str:
    """With names spelled as they were before `plain`."""
    return html.unescape(re.sub(r"\\(.)", r"\1", markdown))


def to_markdown(answer: Answer) -> str:
    if answer.choices:
        # The first line asks which is meant, and the list is numbered as a reply may name it.
        asking = f"{plain(answer.text.splitlines()[0])}\n\n{_numbered(map(_choice, answer.choices))}"
        return (
            f"{asking}\n\n*Reply with a number to run that reading.*"
            if is_offer(answer.choices[0].id)
            else asking
        )
    if answer.answers and answer.route is None:
        return "\n".join([plain(answer.text.splitlines()[0]), "", *(f"- {plain(a)}" for a in answer.answers)])
    blocks = [plain(answer.text)]
    if answer.table and answer.table.rows:
        blocks += [_table(answer.table), _cut(_ROWS, len(answer.table.rows), "rows")]
    if answer.reading and answer.reading not in answer.text:
        blocks.append(f"*Read as:* {plain(answer.reading)}")
    if answer.steps:
        blocks += ["*Steps:*", "\n".join(f"- {plain(step_line(step))}" for step in answer.steps)]
    shown = answer.evidence[: None if answer.summary else _FACTS]
    blocks += [_numbered(map(_fact, shown)), _cut(len(shown), answer.evidence_total, "facts")]
    if likely := worth_showing(answer.predictions, _FACTS):
        lines = [f"{one.answer} ({score(one.score)}), from {grounds(one)}" for one in likely]
        cut = _cut(len(likely), len(answer.predictions), "predictions")
        blocks += ["**Predicted, not known:**", _numbered(lines), cut]
    return "\n\n".join(filter(None, blocks))


def _choice(choice: Choice) -> str:
    hint = choice.hint or ("" if is_offer(choice.id) else choice.id)
    return f"{choice.name} ({hint})" if hint else choice.name


def _numbered(lines: Iterable[str]) -> str:
    return "\n".join(f"{number}. {plain(line)}" for number, line in enumerate(lines, 1))


def _cut(shown: int, total: int, things: str) -> str:
    return f"*{shown:,} of {total:,} {things} are shown.*" if total > shown else ""


def _fact(fact: Evidence) -> str:
    details = "".join(f"; {name}: {value}" for name, value in fact.qualifiers.items())
    return f"{fact.subject} · {fact.relation} · {fact.object}, {fact_period(fact)} ({fact.source}{details})"


def _table(table: ResultTable) -> str:
    def line(cells: Sequence[values.Cell]) -> str:
        texts = (rounded(cell) if isinstance(cell, float) else values.written(cell) for cell in cells)
        return f"| {' | '.join(map(plain, texts))} |"

    rule = "| --- |" + " ---: |" * (len(table.columns) - 1)
    return "\n".join([line(table.columns), rule, *map(line, table.rows[:_ROWS])])
