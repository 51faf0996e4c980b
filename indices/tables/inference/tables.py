"""From tables of text to typed tables with a whole schema."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from indices.errors import InputError
from indices.options import BuildOptions
from indices.tables.cells.table import read_cells
from indices.tables.content import RawTable, TypedTable
from indices.tables.editing import TableEdit, read_schema
from indices.tables.inference import checking, flags
from indices.tables.inference.draft import Draft
from indices.tables.inference.events import infer_is_event, infer_participants
from indices.tables.inference.keys import infer_key
from indices.tables.inference.labels import infer_label, infer_noun
from indices.tables.inference.links import infer_foreign_keys
from indices.tables.inference.over_time import infer_over_time
from indices.tables.inference.periods import infer_periods
from indices.tables.inference.roles import infer_roles, split_short_ids
from indices.tables.inference.row_time import infer_row_time
from indices.tables.inference.succession import infer_succession
from indices.tables.inference.unit_columns import infer_unit_columns
from indices.tables.schema import Column, TableSchema


def type_tables(
    raws: Sequence[RawTable], options: BuildOptions, given: Sequence[TableSchema] = ()
) -> list[TypedTable]:
    """A table in `given` keeps that schema. Otherwise flags go first, then `--schema`, then inference."""
    drafts = [_read(raw, edit, options) for raw, edit in zip(raws, _edits(raws, options, given), strict=True)]
    kept = {schema.name for schema in given}
    table_names = {draft.words for draft in drafts if draft.words}
    split_short_ids(drafts)
    for draft in drafts:
        draft.is_given = draft.raw.name in kept
        own_options = BuildOptions() if draft.is_given else options
        infer_periods(draft, options.day_first)
        infer_roles(draft)
        flags.take_usual_times(draft, own_options)
        infer_row_time(draft)
        checking.check_times(draft)
        flags.name_participants(draft, own_options)
        infer_participants(draft)
        infer_key(draft, table_names)
        infer_label(draft)
    infer_foreign_keys(drafts)
    for draft in drafts:
        infer_is_event(draft)
        infer_noun(draft)
        infer_succession(draft)
        infer_unit_columns(draft)
        infer_over_time(draft)
    flags.set_open_ends([draft for draft in drafts if not draft.is_given], options)
    return [replace(draft.table, schema=draft.finished(), notes=tuple(draft.notes)) for draft in drafts]


def _edits(raws: Sequence[RawTable], options: BuildOptions, given: Sequence[TableSchema]) -> list[TableEdit]:
    """What the user has stated about each table."""
    from_file = checking.edits_by_table(read_schema(options.schema), raws) if options.schema else {}
    kept = {schema.name: schema for schema in given}
    # With --object the column flags are for the files of facts that come with the tables.
    if raws and not options.object:
        flags.check_flags(raws, options)
    edits = []
    for raw in raws:
        if raw.name in kept:
            edit = checking.with_own_headings(TableEdit.of(kept[raw.name], raw.source), raw)
        else:
            edit = from_file.get(raw.name) or TableEdit(raw.name, origin=raw.source)
            edit = edit if options.object else flags.with_flags(raw, edit, options)
        edits.append(checking.with_implied_types(edit))
    return edits


def _read(raw: RawTable, edit: TableEdit, options: BuildOptions) -> Draft:
    raw = _without(raw, edit.fields.get("ignore", ()))
    typed = [
        Column(name=name, **{"role": "category", **own})
        for name, own in edit.columns.items()
        if "type" in own
    ]
    table = read_cells(raw, options, TableSchema(name=raw.name, noun="row", columns=tuple(typed)))
    draft = Draft(raw, table, edit)
    checking.check_cells(draft)
    return draft


def _without(raw: RawTable, ignored: Sequence[str]) -> RawTable:
    kept = [at for at, heading in enumerate(raw.headings) if heading not in ignored]
    if not kept:
        raise InputError(f"{raw.source}: every column is ignored.")
    cells = raw.cells.select("line", **{str(new): str(old) for new, old in enumerate(kept)})
    return replace(raw, headings=tuple(raw.headings[at] for at in kept), cells=cells)
