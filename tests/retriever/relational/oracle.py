"""The operators of docs/relational-plans.md by brute force, on lists of rows."""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import groupby

from indices.time.value import Time
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from tests.retriever.execution import oracle_time as ot
from tests.retriever.relational.oracle_values import (
    Row,
    Rows,
    Stint,
    Values,
    amounts,
    in_order,
    known,
    rank_key,
)
from tests.retriever.relational.random_tables import COLUMNS, Money, Unfit


def _interval(start, end, open_end, **more):
    is_open = end is None and known(start) is not None and open_end == "ongoing"
    return Stint(known(start), known(end), is_open or end == Unfit("present"), **more)


def _groups(rows, key):
    groups = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def _cited(rows):
    return frozenset().union(*(row.cited for row in rows))


def _fresh(names, rows, **more):
    """Rows that are things of their own, from their cells and the rows that they rest on."""
    origin, made = object(), []
    for at, (cells, members) in enumerate(rows):
        made.append(Row(dict(zip(names, cells, strict=True)), {origin: at + 1}, cited=_cited(members)))
    return Rows(dict.fromkeys(names, frozenset([origin])), made, **more)


class Oracle:
    def __init__(self, tables):
        self.tables, self.now = tables, tables.now
        self.posts = [_interval(*row[2:4], tables.open_end, subject=row[1]) for row in tables.rows["posts"]]
        self.first_column, self._spans = cache(self._first_column), cache(self._spans)

    def cells(self, plan):
        match plan:
            case r.RowCount(rows):
                return [[len(self.rows(rows).rows)]]
            case r.RowDuration(rows, unit):
                return self.cells(r.Grouping(rows, (), (e.Renamed("length", e.Coverage(unit)),)))
        rows = self.rows(plan)
        return [[row.cells[name] for name in rows.origins] for row in rows.rows]

    def _first_column(self, plan):
        return [known(cells[0]) for cells in self.cells(plan)]

    def rows(self, plan):
        match plan:
            case r.Scan(name):
                return self._scan(name)
            case r.Join():
                return self._join(plan, self.rows(plan.left), self.rows(plan.right))
            case r.RowSet(operator, operands):
                return self._combine(operator, list(map(self.rows, operands)))
        rows = self.rows(plan.rows)
        values = Values(self, rows)
        match plan:
            case r.Alias():
                return rows
            case r.Filter(_, condition):
                return replace(rows, rows=[row for row in rows.rows if values.of(condition, row)])
            case r.Project(kind, _, columns):
                return self._project(values, columns, kind == "extend")
            case r.Distinct():
                groups = _groups(rows.rows, lambda row: tuple(row.cells[name] for name in rows.origins))
                return _fresh(list(rows.origins), groups.items(), is_sorted=rows.is_sorted)
            case r.Grouping(_, by, measures):
                return self._aggregate(values, by, measures)
            case r.Sort(_, keys):
                return replace(rows, rows=values.sorted(rows.rows, keys), is_sorted=True)
            case r.Limit(_, count):
                return replace(rows, rows=rows.rows[:count])
            case r.TimedRows(test, _, times):
                return replace(rows, rows=[row for row in rows.rows if self.passes(test, row, times)])
            case r.DatedRows(_, start, end):
                ends = [(values.of(start, row), values.shown(end or start, row)) for row in rows.rows]
                times = [_interval(*own, "ongoing") if end else Stint(own[0], own[0]) for own in ends]
                dated = [replace(row, time=time) for row, time in zip(rows.rows, times, strict=True)]
                return replace(rows, rows=dated, table=None)
            case r.Latest():
                return self._latest(values, plan)
            case r.Runs():
                return self._runs(values, plan)
            case r.Change():
                return self._change(values, plan)
        return self._ranked(values, plan)

    def _scan(self, name):
        origin, rows = (name, object()), []
        for at, cells in enumerate(self.tables.rows[name]):
            moment = Stint(known(cells[1]), known(cells[1]))
            time = self.posts[at] if name == "posts" else None if name == "people" else moment
            named, thing = dict(zip(COLUMNS[name], cells, strict=True)), (cells[0],) * (name == "stocks")
            rows.append(Row(named, {origin: at + 2}, time, frozenset([f"{name}.csv:{at + 2}"]), thing))
        return Rows(dict.fromkeys(COLUMNS[name], frozenset([origin])), rows, table=name)

    def _project(self, values, columns, keeps):
        rows, names = values.all, [column.name for column in columns]
        origins = {name: own for name, own in rows.origins.items() if keeps and name not in names}
        origins |= {column.name: values.origins(column) for column in columns}
        made = [
            replace(row, cells=row.cells | {column.name: values.shown(column, row) for column in columns})
            for row in rows.rows
        ]
        return Rows(origins, made, rows.is_sorted)

    def _join(self, plan, left, right):
        both = Rows(left.origins | right.origins, [], left.is_sorted)
        values, condition = Values(self, both), plan.condition
        if condition is None and plan.kind != "concurrent":
            referring = next(name for name in ("buyer", "holder") if name in both.origins)
            condition = e.Comparison("=", e.Column(referring), e.Column("pid"))
        right.rows = [
            replace(row, cells={name: row.cells[name] for name in right.origins}) for row in right.rows
        ]
        for mine in left.rows:
            pairs = [self._paired(plan.kind, mine, theirs) for theirs in right.rows]
            pairs = [row for row in pairs if row and (condition is None or values.of(condition, row))]
            cells, time = mine.cells | dict.fromkeys(right.origins), mine.time
            if not time and {"since", "sold"} & set(right.origins):
                time = Stint(None, None)
            both.rows += pairs or [replace(mine, cells=cells, time=time)] * (plan.kind == "left-join")
        return both

    def _paired(self, kind, mine, theirs):
        if kind == "concurrent":
            spans = [ot.whole_time(row.time, self.now) for row in (mine, theirs)]
            stints = [*self.posts, mine.time, theirs.time]
            if None in spans or _is_same(mine, theirs) or not ot.meet(*spans, stints):
                return None
        cells, ids = mine.cells | theirs.cells, mine.ids | theirs.ids
        return Row(cells, ids, mine.time or theirs.time, mine.cited | theirs.cited)

    def _combine(self, operator, operands):
        def is_kept(*found):
            return {"and": all(found), "or": any(found), "except": found[0] and not any(found[1:])}[operator]

        if operands[0].table and len({own.table for own in operands}) == 1:
            rows = self._scan(operands[0].table)
            lines = [{line for row in own.rows for line in row.ids.values()} for own in operands]
            kept = [row for row in rows.rows if is_kept(*(max(row.ids.values()) in own for own in lines))]
            return replace(rows, rows=kept)
        lists = [
            [tuple(known(row.cells[name]) for name in own.origins) for row in own.rows] for own in operands
        ]
        every = dict.fromkeys(cells for own in lists for cells in own)
        kept = [(cells, []) for cells in every if is_kept(*(cells in own for own in lists))]
        return _fresh(list(operands[0].origins), kept)

    def _aggregate(self, values, by, measures):
        groups = _groups(values.all.rows, lambda row: tuple(values.shown(key, row) for key in by))
        groups = groups if by else {(): values.all.rows}
        made = [
            ((*keys, *(values.measure(own, rows) for own in measures)), rows) for keys, rows in groups.items()
        ]
        return _fresh([node.name for node in (*by, *measures)], made)

    def _ranked(self, values, plan):
        """A row takes all the places of those that it ties with."""

        def key(row):
            if isinstance(plan, r.Best):
                return values.of(plan.value, row)
            if isinstance(plan, r.NthRow) or plan.kind in ("first", "last"):
                return row.time.start
            return (stint := self.stint(row)) and stint[1] - stint[0]

        if isinstance(plan, r.NthRow):
            descends, places = plan.position < 0, {abs(plan.position)}
        else:
            descends, places = plan.kind in ("top", "last", "longest"), set(range(1, plan.count + 1))
        rows, kept = [row for row in values.all.rows if key(row) is not None], set()
        for group in _groups(rows, lambda row: values.keys(plan.by, row)).values():
            ranked = sorted(map(rank_key, amounts(list(map(key, group)))[0]), reverse=descends)
            winners = [own for place, own in enumerate(ranked, 1) if place in places]
            kept |= {row for row in group if rank_key(key(row)) in winners}
        rows = in_order([row for row in rows if row in kept], [(key, descends)])
        return replace(values.all, rows=values.sorted(rows, plan.by), is_sorted=True)

    def _latest(self, values, plan):
        def thing(row):
            return values.keys(plan.by, row) or row.thing

        until = plan.at.time if plan.at else self.now
        rows = [row for row in values.all.rows if row.time.start and row.time.start.lo < until.hi]
        last = {own: max(row.time.start.lo for row in group) for own, group in _groups(rows, thing).items()}
        return replace(values.all, rows=[row for row in rows if row.time.start.lo == last[thing(row)]])

    def _runs(self, values, plan):
        made = []
        for keys, group in _groups(values.all.rows, lambda row: values.keys(plan.by, row)).items():
            for value, run in groupby(
                values.sequence(group, plan.order), lambda row: values.of(plan.value, row)
            ):
                made.append(((*keys, value, len(rows := list(run))), rows))
        return _fresh([*(node.name for node in (*plan.by, plan.value)), "length"], made)

    def _change(self, values, plan):
        measure = plan.value if isinstance(plan.value, e.GroupValue) else e.Summary("only", plan.value)
        moments, made = (plan.first, plan.second), []
        rows = [row for row in values.all.rows if any(self.passes("during", row, own) for own in moments)]
        groups = _groups(rows, lambda row: tuple(values.shown(key, row) for key in plan.by))
        for keys, group in (groups if plan.by else {(): rows}).items():
            before, after = (
                values.measure(measure, [row for row in group if self.passes("during", row, own)])
                for own in moments
            )
            change = None if None in (before, after) else after - before
            percent = Fraction(100 * change) / abs(before) if before and change is not None else None
            made.append(((*keys, change, before, after, percent), group))
        return _fresh([*(key.name for key in plan.by), "change", "before", "after", "percent change"], made)

    def stint(self, row):
        """Unlike a fact, a row that ends when it starts has a length, of nothing."""
        time = row.time
        return (time.start.lo,) * 2 if time.start and time.start == time.end else ot.stint(time, self.now)

    def _spans(self, times):
        match times:
            case n.Date(time):
                return [ot.moment(time)], []
            case n.Now():
                return [ot.moment(self.now)], []
            case n.Range(first, last):
                span = ot.Span(first and first.time, last and last.time)
                return [span] * (span.lo < span.hi), []
        rows = self.rows(times.rows).rows
        if times.part == "when":
            rows = [row for row in rows if ot.whole_time(row.time, self.now)]
            return [ot.whole_time(row.time, self.now) for row in rows], rows
        rows = [row for row in rows if getattr(row.time, times.part)]
        return [ot.moment(getattr(row.time, times.part)) for row in rows], rows

    def passes(self, test, row, times):
        spans, anchors = self._spans(times)
        stints = [*self.posts, row.time, *(own.time for own in anchors)]
        is_anchor = any(_is_same(row, anchor) for anchor in anchors)
        return not is_anchor and ot.passes(test, row.time, spans, self.now, stints)


def _is_same(one, other):
    mine, theirs = (
        {origin[0]: line for origin, line in row.ids.items() if isinstance(origin, tuple)}
        for row in (one, other)
    )
    return any(theirs.get(table) == line for table, line in mine.items())


def shown(cell):
    """As near as can be to how an answer gives it."""
    match cell:
        case bool():
            return "yes" if cell else "no"
        case Money(amount):
            return float(amount)
        case Fraction() | int():
            return float(cell)
        case Time():
            return str(cell)
        case Unfit(text):
            return text
    return cell
