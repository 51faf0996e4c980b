"""The column flags, as short forms of a schema."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import get_close_matches

from indices.errors import InputError
from indices.options import BuildOptions
from indices.reading.columns import NO_COLUMN, TIMES, column_key, find_roles, named_column
from indices.reading.problems import shown
from indices.tables.content import RawTable
from indices.tables.editing import TableEdit
from indices.tables.inference.draft import Draft
from indices.tables.inference.events import alike_columns
from indices.tables.inference.periods import periods_of
from indices.text import relation_words

_PARTICIPANT = "participant"
_OPEN_ENDS = ("ongoing", "unknown", "point")
_MOST_LISTED = 30


def _heading(raw: RawTable, name: str | None) -> str | None:
    at = named_column(list(raw.headings), name) if name else None
    return None if at is None else raw.headings[at]


def _headings(raw: RawTable, names: Sequence[str]) -> tuple[str, ...]:
    named = {_heading(raw, name) for name in names}
    return tuple(heading for heading in raw.headings if heading in named)


def _is_none(name: str | None) -> bool:
    return name is not None and name.lower() == NO_COLUMN


def _has_periods(raw: RawTable) -> bool:
    return bool(periods_of(raw.headings))


def check_flags(raws: Sequence[RawTable], options: BuildOptions) -> None:
    """Each flag must fit at least one of the tables."""
    flags = [("subject", options.subject)]
    flags += [(role, name) for role in TIMES if not _is_none(name := getattr(options, role))]
    flags += [("participant", name) for name in options.participants]
    flags += [("ignore", name) for name in options.ignore]
    for flag, name in flags:
        if name and not any(_heading(raw, name) for raw in raws):
            raise _no_column(raws, flag, name)
    relation = options.relation
    if not relation or _is_none(relation):
        return
    with_column = [raw for raw in raws if _heading(raw, relation)]
    others = [
        column_key(name) for raw in raws for name in raw.headings if name != _heading(raw, options.subject)
    ]
    if not with_column and get_close_matches(column_key(relation), others, cutoff=0.85):
        raise _no_column(raws, "relation", relation)
    if options.event and with_column:
        raise InputError(
            f"{with_column[0].source}: with --event, --relation is a new name for the participants."
        )
    if not options.event and not any(map(_has_periods, with_column or raws)):
        raise InputError(f"{(with_column or raws)[0].source}: name the column of the objects with --object.")


def _no_column(raws: Sequence[RawTable], flag: str, name: str) -> InputError:
    headings = list(dict.fromkeys(heading for raw in raws for heading in raw.headings))
    listed = ", ".join(map(shown, headings[:_MOST_LISTED])) + "..." * (len(headings) > _MOST_LISTED)
    where = f"{raws[0].source}: " if len(raws) == 1 else ""
    return InputError(f"{where}--{flag} names {shown(name)}, but the columns are {listed}.")


def with_flags(raw: RawTable, edit: TableEdit, options: BuildOptions) -> TableEdit:
    """The edit, overruled by the flags that name this table's columns."""
    subject = _heading(raw, options.subject)
    times = {role: heading for role in TIMES if (heading := _heading(raw, getattr(options, role)))}
    participants, ignored = _headings(raw, options.participants), _headings(raw, options.ignore)
    relation = None if _is_none(options.relation) else options.relation
    named = [*filter(None, [subject, _heading(raw, relation)]), *times.values(), *ignored]
    if len(set(named)) < len(named):
        raise InputError(f"{raw.source}: one column is named for two roles.")
    if ignored:
        edit = edit.stating(ignore=tuple(dict.fromkeys((*edit.fields.get("ignore", ()), *ignored))))
    if subject:
        edit = edit.stating(key=(subject,))
    if options.event and (participants or not options.participants):
        edit = edit.stating(noun=options.event, is_event=True)
    elif subject:
        edit = edit.stating(label=(subject,), is_event=False)
    if relation and not options.event and _has_periods(raw):
        edit = edit.stating(period_relation=_heading(raw, relation) or relation)
    if times and "period_relation" in edit.fields and edit.fields["period_relation"]:
        raise InputError(f"{raw.source}: the headings are the times, so leave out --{next(iter(times))}.")
    return _with_times(edit, times, options)


def _with_times(edit: TableEdit, times: dict[str, str], options: BuildOptions) -> TableEdit:
    stated: dict[str, str | None] = {role: None for role in TIMES if _is_none(getattr(options, role))}
    if "time" in times and "end" in times and "start" not in times:
        times = {"start": times["time"], "end": times["end"]}
    if "start" in times or "end" in times:
        stated |= times | {"time": None}
    elif times:
        stated |= times | {"start": None, "end": None}
    return edit.stating(**stated)


def take_usual_times(draft: Draft, options: BuildOptions) -> None:
    """With `--subject` or `--event`, a column such as `start` or `date` has the role that it is named for."""
    if not (options.event or _heading(draft.raw, options.subject)) or draft.has_periods:
        return
    schema = draft.schema
    taken = (schema.time, schema.start, schema.end, *schema.key)
    headings = [one.name for one in draft.profiles if one.is_time and one.name not in taken]
    found = find_roles(headings, BuildOptions(), TIMES)
    if schema.start or schema.end or "start" in found:
        found.pop("time", None)
    if not schema.time:
        draft.infer(**{role: headings[at] for role, at in found.items()})


def name_participants(draft: Draft, options: BuildOptions) -> None:
    named = _headings(draft.raw, options.participants)
    if not options.event or (options.participants and not named):
        return
    groups = alike_columns(draft)
    if named:
        groups = {next((word for word, own in groups.items() if own == named), _PARTICIPANT): named}
    if options.relation and not _is_none(options.relation):
        if len(groups) != 1:
            raise InputError(f"{draft.raw.source}: say with --participant which columns --relation is for.")
        groups = {options.relation: next(iter(groups.values()))}
    if named or not draft.is_stated("participants"):
        draft.state(participants=groups)


def set_open_ends(drafts: Sequence[Draft], options: BuildOptions) -> None:
    """`--open-end KIND` is for every table, and `--open-end NAME=KIND` for a table or one column's facts."""
    for setting in sorted(options.open_end, key=lambda setting: "=" in setting):
        name, _, kind = (part.strip() for part in setting.rpartition("="))
        if kind.lower() not in _OPEN_ENDS:
            raise InputError(f"--open-end {shown(setting)}: write RELATION={'|'.join(_OPEN_ENDS)}.")
        for draft in drafts:
            if not name or relation_words(name) in map(relation_words, (draft.raw.name, draft.schema.noun)):
                draft.state(open_end=kind.lower())
            elif heading := _heading(draft.raw, name):
                _set_for_column(draft, heading, kind.lower())


def _set_for_column(draft: Draft, heading: str, kind: str) -> None:
    schema = draft.schema
    if heading in (schema.start, schema.end):
        draft.state(open_end=kind)
    elif heading not in schema.ignore:
        draft[heading].column = draft[heading].column.model_copy(update={"open_end": kind})
