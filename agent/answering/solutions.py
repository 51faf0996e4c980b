"""The answer to a SPARQL query that was run."""

from __future__ import annotations

from functools import cache

from agent.answering.answer import Answer
from agent.answering.wording import counted, listed, noted, sentence
from indices.rdf import iris
from indices.rdf.triples import Literal, Node, Triple
from indices.rdf.values import NUMBER_TYPES, number_name
from retriever.graph import Graph
from retriever.result import ResultTable
from retriever.sparql.engine import Solutions


def from_solutions(
    question: str, query: str, solutions: Solutions, graph: Graph, confidence: float, max_names: int
) -> Answer:
    """The answers are the distinct values of the first column, named as a plan's are."""
    spelled = cache(lambda node: _spelled(node, graph))
    rows = [row for row in solutions.rows if any(node is not None for node in row)]
    column = min((at for row in rows for at, node in enumerate(row) if node is not None), default=0)
    found = list(dict.fromkeys(spelled(row[column]) for row in rows if row[column] is not None))
    notes = [f"?{solutions.variables[0]} has no value in any row"] if column else []
    if solutions.cut:
        notes.append(
            f"the result was cut after {counted(len(solutions.rows), 'row', 'rows')} (TKGQA_MAX_ROWS)"
        )
    if solutions.truth is not None:
        word = "yes" if solutions.truth else "no"
        found, text = [(word, word)], f"{word.capitalize()}."
    elif found:
        text = sentence(listed([name for name, _ in found], max_names))
    else:
        text = "The graph has no facts for this query."
    table = None
    if rows and len(solutions.variables) > 1:
        cells: list[list[str | int | float | None]] = [
            ["" if node is None else _cell(node, spelled(node)[0]) for node in row] for row in rows
        ]
        table = ResultTable(list(solutions.variables), cells)
    return Answer(
        question=question,
        status="answered" if found else "no_facts",
        answers=[name for name, _ in found],
        answer_ids=[id for _, id in found],
        text=noted(text, notes),
        confidence=round(confidence, 4),
        route="sparql",
        sparql=query,
        notes=notes,
        table=table,
    )


def _spelled(node: Node, graph: Graph) -> tuple[str, str]:
    """The name and the id."""
    if (term := graph.rdf.term(node)) is not None:
        return graph.terms.name(term), graph.terms.key(term)
    if isinstance(node, Triple):
        names, ids = zip(*(_spelled(part, graph) for part in node), strict=True)
        return " ".join(names), " ".join(ids)
    if isinstance(node, Literal):
        text = (node.datatype in NUMBER_TYPES and number_name(node.value)) or node.value
        if node.datatype == f"{iris.XSD}boolean":
            text = "yes" if text in ("true", "1") else "no"
        return text, text
    if (relation := graph.rdf.relation(node)) is not None:
        return graph.relations.name(relation), graph.relations.key(relation)
    return node, node


def _cell(node: Node, name: str) -> str | int | float:
    if isinstance(node, Literal) and node.datatype in NUMBER_TYPES and number_name(name) == name:
        return float(name) if "." in name else int(name)
    return name
