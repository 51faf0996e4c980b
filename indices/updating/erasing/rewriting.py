"""Writing all of an index's files anew, with only what some of its versions still hold."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from indices.history.frames import terms_in
from indices.history.past import NO_ROWS, Past
from indices.history.step import Step
from indices.profiling import profile_of
from indices.progress import Progress
from indices.storage.arrays import Strings, joined, pack_strings
from indices.storage.writer import Writer
from indices.tables.arrangement import Arrangement
from indices.tables.database import ArrowStream, new_file
from indices.tables.encoding import ROW, state_column, value_column, written_column
from indices.tables.pieces import located
from indices.tables.stored import Piece, StoredTable
from indices.terms import TermKind, TermRecord
from indices.updating.committing import migrated, write_labels, write_orders
from indices.updating.compacting import merge, with_records
from indices.updating.erasing.finding import Erasure, involving
from indices.updating.rdf import pack_lines, quad_lines
from indices.updating.tables.writing import table_fields

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_BLANK = TermRecord(TermKind.TEXT, "", "", linked=False)
"""What is left of a term that no version uses. Its id stays taken, since trained parts go by ids."""


def rewritten(
    writer: Writer, pasts: Sequence[Past], erasure: Erasure, keeps_view: bool, progress: Progress
) -> dict[str, Any]:
    """The manifest's fields for just these versions, latest first, without what is erased."""
    index = pasts[0].index
    orders = [
        {
            id: order.without(np.array([*erasure.rows.get(id, ())], np.int64))
            for id, order in past.orders.items()
        }
        for past in pasts
    ]
    progress("Writing", 0, None)
    steps = [_step(past.step, erasure, *orders[at : at + 2]) for at, past in enumerate(pasts[:-1])]
    fields, used = _facts(writer, pasts[0], steps, erasure, keeps_view, progress)
    history = [pasts[-1].version.model_copy(update={"before": None, "changes_facts": False})]
    for past, step in reversed(list(zip(pasts, steps, strict=False))):
        terms = {id: _record(own, erasure) for id, own in step.earlier.terms.items() if id in used}
        packed = replace(step, earlier=step.earlier.model_copy(update={"terms": terms})).packed()
        history.append(past.version.model_copy(update={"before": writer.add_arrays("before", packed)}))
    pieces, fields["rows"] = _rows(writer, pasts[0], orders, erasure)
    tables = {id: _table(table, erasure) for id, table in pasts[0].tables.items()}
    fields |= table_fields(tables, orders[0], pieces) | {"orders": write_orders(writer, orders[0])}
    fields["labels"] = write_labels(writer, _labels(index.labels, erasure))
    return migrated(index) | fields | {"history": tuple(history)}


def _step(
    step: Step, erasure: Erasure, later: Mapping[int, Arrangement], own: Mapping[int, Arrangement]
) -> Step:
    earlier, facts = step.earlier, step.facts.remove(involving(erasure.terms))
    texts = {text: _qualifiers(text, erasure) for text in facts["qualifiers"].unique()}
    update = {
        "tables": {id: table and _table(table, erasure) for id, table in earlier.tables.items()},
        "labels": _labels(earlier.labels, erasure),
        "quads": frozenset(_quads(earlier.quads, erasure)),
    }
    return Step(
        earlier.model_copy(update=update),
        facts.with_columns(pl.col("qualifiers").replace(texts)),
        {id: own[id].relative_to(later.get(id, NO_ROWS)) for id in step.orders},
    )


def _table(table: StoredTable, erasure: Erasure) -> StoredTable:
    return table.model_copy(update={"notes": tuple(map(erasure.mentions.redacted, table.notes))})


def _labels(labels: Mapping[str, Any], erasure: Erasure) -> dict[str, Any]:
    return {id: names for id, names in labels.items() if id not in erasure.labels}


def _quads(lines: Iterable[str], erasure: Erasure) -> list[str]:
    return [new for line in lines if (new := erasure.quads.get(line, line))]


def _qualifiers(text: str, erasure: Erasure) -> str:
    own = json.loads(text)
    new = {name: erasure.mentions.redacted(cell) for name, cell in own.items()}
    return text if new == own else json.dumps(new, ensure_ascii=False, separators=(",", ":"))


def _record(record: TermRecord, erasure: Erasure) -> TermRecord:
    """An IRI stays, since other triples have it. So do numbers and times."""
    if record.kind in (TermKind.NUMBER, TermKind.TIME):
        return record
    redacted = erasure.mentions.redacted
    key = (
        record.key
        if record.kind != TermKind.TEXT and ":" in record.key.partition(" ")[0]
        else redacted(record.key)
    )
    return replace(record, key=key, name=redacted(record.name), aliases=tuple(map(redacted, record.aliases)))


def _facts(
    writer: Writer,
    latest: Past,
    steps: Sequence[Step],
    erasure: Erasure,
    keeps_view: bool,
    progress: Progress,
) -> tuple[dict[str, Any], set[int]]:
    """The manifest's fields, and the terms that are still used."""
    index = latest.index
    graph, facts, erased = index.stored_graph, index.stored_graph.facts, list(erasure.terms)
    goes = np.isin(facts.subject, erased) | np.isin(facts.object, erased) | (facts.derived & (not keeps_view))
    segment = merge(graph.segments, joined([*graph.tombstones, {"ids": facts.id[goes]}], "ids"))
    texts = Strings([segment], "qualifiers").all
    segment |= pack_strings("qualifiers", (_qualifiers(text, erasure) for text in texts))
    ends = (segment["facts.subject"], segment["facts.object"], *(terms_in(step.facts) for step in steps))
    used, terms = set(np.unique(np.concatenate(ends)).tolist()), graph.all_terms
    records = {term: _BLANK for term in range(len(terms)) if term not in used and terms.key(term)}
    if erasure.mentions.names:
        spelled = zip(
            graph.all_names.term.tolist(),
            map(graph.all_names.spelling, range(len(graph.all_names))),
            strict=True,
        )
        said = (*spelled, *((term, text) for term in used for text in {terms.name(term), terms.key(term)}))
        for term in used.intersection(term for term, text in said if erasure.mentions.redacted(text) != text):
            records[term] = _record(terms.record(term), erasure)
    segment = with_records(segment, records, {}, index.encoder, progress)
    if graph.has_rdf:
        segment |= pack_lines(graph.rdf.source, _quads(quad_lines(graph.rdf.packed_quads), erasure))
    profile = profile_of([segment], [], index.encoder, graph.profile.relation_vectors)
    fields = {
        "segments": (writer.add_arrays("segment", segment),),
        "tombstones": (),
        "profile": writer.add_arrays("profile", profile),
        "view_is_due": index.manifest.view_is_due or (bool(latest.tables) and not keeps_view),
    }
    return fields, used


def _rows(
    writer: Writer, latest: Past, orders: Sequence[Mapping[int, Arrangement]], erasure: Erasure
) -> tuple[dict[int, list[Piece]], tuple[Any, ...]]:
    """Each table's pieces, in one new file. A row that DuckDB deleted would leave its bytes in the old."""
    manifest, needed = latest.index.manifest, dict[int, np.ndarray]()
    for id, order in (item for own in orders for item in own.items()):
        needed[id] = np.union1d(needed.get(id, order.rows), order.rows)
    if not needed:
        return {}, ()
    path, earlier = writer.new_database(), [writer.folder / file.name for file in manifest.rows]
    pieces: dict[int, list[Piece]] = {id: [] for id in needed}
    with new_file(path, sum(map(len, needed.values())), earlier) as connection:
        for id, rows in needed.items():
            connection.register("needed", ArrowStream(pl.DataFrame({ROW: rows})))
            for number, piece in enumerate(manifest.pieces(id)):
                new = piece.model_copy(update={"file": len(earlier), "name": f"rows{id}_0_{number}"})
                _copy(connection, piece, located(new), erasure.cells.get(id, {}))
                pieces[id].append(new.model_copy(update={"file": 0}))
    return pieces, (writer.seal(path),)


def _copy(
    connection: DuckDBPyConnection, piece: Piece, target: str, cells: Mapping[tuple[int, int], str | None]
) -> None:
    """The `needed` rows, with these cells in place of their own."""
    replaced, joins = [f"piece.{ROW} AS {ROW}"], []
    for at in sorted({at for row, at in cells if piece.first_row <= row < piece.next_row}):
        own = [(row, text) for (row, position), text in cells.items() if position == at]
        frame = pl.DataFrame(own, {"number": pl.Int64, "text": pl.String}, orient="row")
        connection.register(f"cells{at}", ArrowStream(frame))
        joins.append(f"LEFT JOIN cells{at} ON cells{at}.number = piece.{ROW}")
        is_text, text = piece.encodings[at].storage == "text", f"cells{at}.text"
        # In a column of numbers or times, a name can only be in a stray cell, which is kept as written.
        parts = {value_column(at): text if is_text else "NULL"}
        parts |= {written_column(at): "NULL" if is_text else text} if at in piece.with_written else {}
        state = f"CASE WHEN {text} IS NOT NULL THEN {state_column(at)} END"
        parts |= {state_column(at): state} if at in piece.with_state else {}
        replaced += (
            f"CASE WHEN cells{at}.number IS NULL THEN {name} ELSE {new} END AS {name}"
            for name, new in parts.items()
        )
    connection.execute(
        f"CREATE TABLE {target} AS SELECT piece.* REPLACE ({', '.join(replaced)}) "
        f"FROM {located(piece)} AS piece {' '.join(joins)} "
        f"WHERE piece.{ROW} IN (FROM needed) ORDER BY piece.{ROW}"
    )
