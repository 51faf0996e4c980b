"""Checks the texts by which a query selects rows. A misspelt one would give an empty result or a zero."""

from __future__ import annotations

from dataclasses import replace

from agent.llm.quoting import quoted_name
from agent.resources import Resources
from agent.verification.claims import Claims, Constant
from agent.verification.errors import DoubtError
from agent.verification.vocabulary import Vocabulary
from indices.text import fold

_NEAREST = 5


def resolve_graph_values(claims: Claims, resources: Resources) -> None:
    """In the `facts` table, a text is a relation or a term."""
    if not resources.has_own_facts:
        return
    graph, constants = resources.graph, []
    for constant in claims.constants:
        if constant.column == "relation" and (relation := graph.relations.find(constant.text)) is not None:
            claims.relations.add(relation)
        elif constant.term is None and not constant.is_pattern and (terms := graph.terms.find(constant.text)):
            constants.append(replace(constant, term=terms[0]))
        else:
            constants.append(constant)
    claims.constants = constants


def missing_values(claims: Claims, resources: Resources, vocabulary: Vocabulary) -> list[Constant]:
    return [own for own in dict.fromkeys(claims.constants) if _is_missing(own, resources, vocabulary)]


def _is_missing(constant: Constant, resources: Resources, vocabulary: Vocabulary) -> bool:
    if constant.is_pattern or constant.column is None:
        return False
    if constant.term is not None:
        terms = resources.graph.terms
        return constant.minds_case and constant.text not in (
            terms.name(constant.term),
            terms.key(constant.term),
        )
    column = fold(constant.column.rpartition(".")[2])
    stored = [
        own for table in resources.index.tables for own in table.meaning.columns if fold(own.name) == column
    ]
    # Only the text columns' values are listed, and a query may make columns of its own.
    if not any(own.type == "text" for own in stored):
        return column in ("subject", "relation", "object") and resources.has_own_facts
    return not any(
        fold(cell.column) == column and (cell.value == constant.text or not constant.minds_case)
        for cell in vocabulary.cells(constant.text)
    )


def doubt(constant: Constant, resources: Resources) -> DoubtError:
    near = resources.cells.link(constant.text, _NEAREST) if resources.has_tables else []
    listed = ", ".join(f"{quoted_name(cell.value)} in {quoted_name(cell.column)}" for cell in near)
    return DoubtError(
        f"No row has {quoted_name(constant.text)} in {quoted_name(constant.column or '')}. "
        + (f"The nearest: {listed}. " if listed else "")
        + "Mend the spelling, or call cannot_answer if the data lacks it. To keep the query, send it again."
    )
