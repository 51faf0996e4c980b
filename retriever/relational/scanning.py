"""The rows of a table, of some facts, or of a class's members."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from indices.tables.database import is_plain, state_name, written_name
from indices.tables.encoding import LINE, ROW, SOURCE, CellState
from indices.tables.lookup import load_table
from indices.tables.sql import literal
from indices.tables.stored import StoredTable
from retriever.execution.arrays import Ints
from retriever.execution.resolving import relation_id
from retriever.execution.rows import FactRows
from retriever.plan import nodes as n
from retriever.relational import times
from retriever.relational.intervals import RowTime, interval, is_day, may_be_day
from retriever.relational.relation import Citation, Origin, Relation, SortKey, over
from retriever.relational.statement import FALSE, Source, all_of, any_of
from retriever.relational.values import Base, Stray, Value, derived, like

if TYPE_CHECKING:
    from retriever.relational.compiler import Compiler

_SHOWN = 40


def is_derived(table: StoredTable) -> bool:
    """Whether it was made from the graph. Its rows are then cited as facts."""
    return table.id < 0


def scan_named(compiler: Compiler, name: str) -> Relation:
    return scan(compiler, compiler.index.tables.find(name) or load_table(compiler.index, name)[0])


def scan(compiler: Compiler, table: StoredTable) -> Relation:
    rows = _plain_scan(compiler, table)
    if rows.time and rows.time.end and may_be_day(rows.time.end) and may_be_day(rows.time.start):
        lines = [_succeeded(compiler, rows, table, line) for line in range(len(_lines(rows, table)))]
        return replace(rows, time=replace(rows.time, succeeded=any_of(lines)))
    return rows


def _plain_scan(compiler: Compiler, table: StoredTable) -> Relation:
    source, meaning, number = compiler.statement.table(table.name), table.meaning, compiler.next_origin()
    by_name = {column.name: _value(source, table, at, number) for at, column in enumerate(meaning.columns)}
    for name, id_name in _identified(table).items():
        by_name[name] = replace(by_name[name], identity=by_name[id_name].sql, is_term=True)
    row, time = source.column(ROW, is_stored=True), _row_time(table, by_name)
    key = [by_name[name] for name in meaning.key] if meaning.key_repeats else []
    things = _named(key, [by_name[name] for name in meaning.label], meaning.noun)
    if _is_facts(table):
        key = things = [by_name["subject"], by_name["relation"]]
    origin = Origin(
        number,
        meaning.noun,
        (row,),
        table,
        unique=frozenset(meaning.key) if meaning.key and not meaning.key_repeats else None,
        thing=tuple(value.key for value in key),
        moment=None
        if time is None
        else time.start.sql
        if time.start.ambiguity
        else times.sort_key(time.start),
    )
    return Relation(
        source.sql,
        tuple(by_name.values()),
        origins=(origin,),
        citations=(Citation((row,), table, is_whole=True),),
        time=time,
        things=tuple(things),
        natural=(SortKey(row),),
        whole_rows_of=table,
    )


def _value(source: Source, table: StoredTable, at: int, origin: int) -> Value:
    column, encoding = table.meaning.columns[at], table.encodings[at]
    # `--sql` refuses a column that reads two ways, except from the stored view, where it is plainly text.
    sql = source.column(column.name, is_stored=not is_plain(encoding) or bool(encoding.ambiguity))
    written = source.column(written_name(column.name), is_stored=True)
    value = Value(
        sql,
        "text" if encoding.storage == "text" else column.type,
        column.name,
        table.name,
        scale={"integer": 0, "decimal": encoding.scale}.get(encoding.storage),
        precision=None if encoding.storage == "period" else encoding.precision,
        yearless=encoding.yearless,
        unit=column.unit,
        unit_sql=f"{source.column(column.unit_column)}::VARCHAR" if column.unit_column else None,
        is_level=column.over_time == "level",
        ambiguity=encoding.ambiguity,
        written=written,
        origins=frozenset([origin]),
        base=Base(table, column, (table.name, column.name)),
    )
    if encoding.storage == "amount":
        unit = f"coalesce(({sql}).unit, {value.unit_sql})" if value.unit_sql else f"({sql}).unit"
        value = replace(value, sql=f"({sql}).amount", unit_sql=unit)
    if at not in table.with_state:
        return value
    state, file, line = (source.column(name, True) for name in (state_name(column.name), SOURCE, LINE))
    place = f"'\"' || left({written}, {_SHOWN}) || '\" at ' || concat_ws(':', {file}, nullif({line}, 0))"
    stray = Stray(column.name, f"(CASE WHEN {state} = {CellState.STRAY:d} THEN {place} END)")
    ongoing = f"({state} IS NOT DISTINCT FROM {CellState.ONGOING:d})" if value.type == "time" else None
    return replace(value, strays=(stray,), ongoing=ongoing)


def _is_facts(table: StoredTable) -> bool:
    return is_derived(table) and not table.meaning.key


def _identified(table: StoredTable) -> dict[str, str]:
    """The columns that name things of the graph, each with the column of their ids."""
    if not is_derived(table):
        return {}
    names = {column.name for column in table.meaning.columns}
    if _is_facts(table):
        return {"subject": "subject_id", "object": "object_id"}
    return {name: f"{name}_id" for name in names if f"{name}_id" in names} | {"name": "id"}


def _named(key: Sequence[Value], label: Sequence[Value], noun: str) -> list[Value]:
    """A thing is told apart by its key, and shown by its name."""
    if not key or not label or {value.name for value in label} <= {value.name for value in key}:
        return list(key)
    identity = key[0].sql if len(key) == 1 else f"row({', '.join(value.sql for value in key)})"
    if len(label) == 1:
        return [replace(label[0], identity=identity)]
    name = f"concat_ws(' ', {', '.join(value.sql for value in label)})"
    return [derived(name, "text", *label, name=noun, identity=identity)]


def _row_time(table: StoredTable, by_name: dict[str, Value]) -> RowTime | None:
    meaning = table.meaning
    ends = [by_name[name] for name in (meaning.time, meaning.start, meaning.end) if name]
    if unusable := [end for end in ends if end.type != "time"]:
        return RowTime(unusable[0]) if unusable[0].ambiguity else None
    if len(ends) == 1 and meaning.start and meaning.open_end != "point":
        # A start with no end column, such as the day of hiring, opens an interval too.
        ends.append(
            replace(like(ends[0], f"(CASE WHEN FALSE THEN {ends[0].sql} END)"), name="end", strays=())
        )
    if len(ends) < 2:
        return RowTime(ends[0]) if ends else None
    return replace(interval(ends[-2], ends[-1], meaning.open_end), events_have_length=not is_derived(table))


def _lines(rows: Relation, table: StoredTable) -> list[list[str]]:
    """The keys of each line of succession."""
    sql = {value.name: value.sql for value in rows.fields}
    lines = [[sql[name] for name in line] for line in table.meaning.succession]
    if not _is_facts(table):
        return lines
    # Nobody succeeds to a number or a time.
    post = f"CASE WHEN {sql['number']} IS NULL AND {sql['time']} IS NULL THEN {sql['object_id']} END"
    own = [sql["relation"], sql["subject_id"]]
    return [own, [sql["relation"], post], [*own, sql["object_id"]]]


def _succeeded(compiler: Compiler, rows: Relation, table: StoredTable, line: int) -> str:
    """Whether another stint of the line starts on a row's last day, and none runs right through that day."""
    others = _plain_scan(compiler, table)
    mine, theirs, keys = rows.time, others.time, _lines(others, table)[line]
    assert mine and mine.end and theirs and theirs.end
    start, after_start = times.lo(theirs.start), times.hi(theirs.start)
    end = f"CASE WHEN {theirs.ongoing} THEN TIMESTAMP 'infinity' ELSE {times.lo(theirs.end)} END"
    earlier = "RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW EXCLUDE GROUP"
    is_vacant = f"coalesce(max({end}) {over(keys, [SortKey(start)], earlier)} < {after_start}, TRUE)"
    stints = others.where(theirs.lasts, f"{start} IS NOT NULL")
    step = compiler.statement.step("handovers", f"{stints.clauses} QUALIFY {is_vacant}")
    pairs = [
        *zip(keys, _lines(rows, table)[line], strict=True),
        (start, times.lo(mine.end)),
        (after_start, times.hi(mine.end)),
    ]
    same = all_of(f"({step.select(their, 'key')} = {my})" for their, my in pairs)
    return all_of([is_day(mine.end), f"EXISTS (SELECT 1 FROM {step.sql} WHERE {same})"])


def scan_members(compiler: Compiler, class_name: str) -> Relation:
    from indices.tables.members import load_members

    return scan(compiler, load_members(compiler.index, class_name))


def scan_facts(compiler: Compiler, plan: n.Facts) -> Relation:
    """The facts are found in the sorted fact columns, and SQL is given their ids."""
    from indices.tables.facts import load_facts

    index = compiler.index
    rows = scan(compiler, load_facts(index))
    if isinstance(plan, n.Match) and plan.subject is None and plan.object is None and not plan.either:
        refs = [literal(index.relations.ref(relation_id(index, ref))) for ref in plan.relations]
        return rows.where(f"{rows.column('relation').sql} IN ({', '.join(refs)})") if refs else rows
    facts = compiler.evaluator.facts(plan)
    compiler.graph_plans.append(plan)
    row = rows.origins[0].identity[0]
    if facts.stored:
        return rows.where(f"{row} IN {_list(index.facts.id[facts.row])}")
    return _as_seen(compiler, rows, facts)


def _list(numbers: Ints) -> str:
    """A long list is read far faster as one string."""
    if not len(numbers):
        return "(SELECT 0 WHERE FALSE)"
    text = ",".join(map(str, numbers.tolist()))
    return f"({text})" if len(numbers) <= 100 else f"(SELECT unnest(string_split('{text}', ','))::BIGINT)"


def _as_seen(compiler: Compiler, rows: Relation, facts: FactRows) -> Relation:
    """`linked` sees some facts turned round, and `dated` sees some at the time that is their object."""
    store, row = compiler.index.facts, rows.origins[0].identity[0]
    ids = store.id[facts.row].astype(np.int64)
    is_redated = (facts.timing != store.timing[facts.row]) | (facts.start != store.start[facts.row])
    views = ",".join(map(str, np.unique(4 * ids + 2 * is_redated + facts.turned).tolist()))
    step = compiler.statement.step(
        "views", f"FROM unnest(string_split('{views}', ',')) AS seen(view) WHERE view != ''"
    )
    view = step.select("view::BIGINT", "view")
    turned, redated = f"{view} % 2 = 1", f"{view} % 4 >= 2"
    fields = {value.name: value for value in rows.fields}

    def either(condition: str, then: str | None, otherwise: str | None) -> str:
        return f"(CASE WHEN {condition} THEN {then} ELSE {otherwise} END)"

    seen = dict(fields)
    for one, other in (("subject", "object"), ("subject_id", "object_id")):
        for mine, theirs in ((fields[one], fields[other]), (fields[other], fields[one])):
            identity = mine.identity and either(turned, theirs.identity, mine.identity)
            sql = either(turned, theirs.sql, mine.sql)
            seen[mine.name] = replace(mine, sql=sql, written=sql, identity=identity, base=None)
    time = rows.time
    if is_redated.any():
        for name in ("start", "end"):
            moment, own = times.alike([fields["time"], fields[name]])
            seen[name] = replace(like(own, either(redated, moment.sql, own.sql)), qualifier=own.qualifier)
        assert time is not None
        ongoing = all_of([f"(NOT {redated})", time.ongoing])
        time = replace(interval(seen["start"], seen["end"], "unknown"), ongoing=ongoing, succeeded=FALSE)
        time = replace(time, events_have_length=False)
    return replace(
        rows.partial(),
        source=f"{rows.source} JOIN {step.sql} ON {view} // 4 = {row}",
        fields=tuple(seen.values()),
        time=time,
        things=(seen["subject"], seen["relation"]),
        natural=(SortKey(view),),
        whole_rows_of=None,
    )
