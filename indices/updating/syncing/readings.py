"""What a sync reads, and which of the things that the index holds it may change."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from indices.errors import InputError
from indices.history.frames import SAME, given_facts, stated_facts
from indices.index import Index
from indices.options import BuildOptions
from indices.progress import Progress, silent
from indices.reading.frames import is_frame
from indices.reading.labels import Labels
from indices.reading.tables import Findings
from indices.sourcing import stated_facts as read_stated
from indices.storage.history import BUILD, Origin
from indices.storage.segments import SegmentContent
from indices.tables.content import RawTable
from indices.tables.finding.databases.urls import is_url
from indices.tables.finding.sources import find_sources
from indices.updating.origins import covers, facts_by_source, file_name, files_in, origins_of
from indices.updating.reading import read_given
from indices.updating.renumbering import renumbered

Source = tuple[Origin, Any]
"""With the path, URL or frame to read it from, or None if it cannot be read."""


@dataclass(frozen=True)
class Reading:
    """Sources that are read together: those of the build, or those of one `add`."""

    is_build: bool
    options: BuildOptions
    facts: SegmentContent | None
    tables: list[RawTable]
    """Each has the name of the index's table that it is for, if there is one."""
    labels: Labels


@dataclass
class Plan:
    index: Index
    sources: list[Source] = field(default_factory=list)
    files: set[str] = field(default_factory=set)
    """The names of the files to compare. What the index holds from any other stays."""

    def compares(self, cited: str) -> bool:
        return file_name(cited) in self.files

    @property
    def origins(self) -> tuple[Origin, ...]:
        return tuple(origin for origin, _ in self.sources)

    @property
    def unread(self) -> set[str]:
        """The names of the files that cannot be read, and whose facts and rows stay."""
        return {name for origin, source in self.sources if source is None for name in origin.files}

    def groups(self) -> Iterator[tuple[int, list[Source], BuildOptions]]:
        readable = sorted((own for own in self.sources if own[1] is not None), key=lambda own: own[0].reading)
        for number, group in groupby(readable, lambda own: own[0].reading):
            sources = list(group)
            yield number, sources, options_of(sources[0][0], self.index)

    def read(self, progress: Progress) -> list[Reading]:
        rdf, readings = self.index.stored_graph.rdf, []
        blanks, quads = rdf.source.blanks, rdf.packed_quads
        for number, sources, options in self.groups():
            read = _as_built if number == BUILD else _as_added
            readings.append(read(self.index, sources, options, progress, (blanks, quads)))
            if (facts := readings[-1].facts) and facts.rdf:
                blanks = facts.rdf.blanks
        return readings


def options_of(origin: Origin, index: Index) -> BuildOptions:
    return replace(BuildOptions.given(origin.options, for_update=True), timezone=index.timezone)


def _as_built(
    index: Index, sources: Sequence[Source], options: BuildOptions, progress: Progress, rdf: Any
) -> Reading:
    findings = Findings()
    # A file with the headings of a table stays that table, even if no row is left to show it.
    found = find_sources([source for _, source in sources], options, findings.problems, progress, index)
    facts, labels = read_stated(replace(found, earlier_rdf=rdf), options, progress, findings)
    names = {name: origin.table for origin, _ in sources if origin.table for name in origin.files}
    tables = [replace(raw, name=names.get(file_name(raw.source), raw.name)) for raw in found.tables]
    return Reading(True, options, facts, tables, labels)


def _as_added(
    index: Index, sources: Sequence[Source], options: BuildOptions, progress: Progress, rdf: Any
) -> Reading:
    given = read_given([source for _, source in sources], options, index, progress, Findings(), rdf)
    known = [replace(raw, name=name) for name, raws in given.rows.items() for raw in raws]
    return Reading(False, given.options, given.facts, [*known, *given.new_tables], given.labels)


def plan_for(index: Index, inputs: Sequence[Any], flags: Mapping[str, Any]) -> Plan:
    """`inputs` are the sources that the user names. With none, all that can be read are compared."""
    plan = Plan(index, [(own, _readable(own)) for own in index.manifest.sources])
    for source in inputs:
        _name(plan, source, flags)
    if not inputs:
        if all(source is None for _, source in plan.sources):
            gone = [own.location for own in plan.origins if own.location]
            cause = (
                f"{gone[0]} is missing" if gone else "The index has no record of files that it can read again"
            )
            raise InputError(f"{cause}. Name the sources: tkgqa sync {index.path} SOURCE...")
        for origin, source in plan.sources:
            if source is None and origin.location and origin.reading != BUILD:
                warnings.warn(f"{origin.location} is missing. What was added from it stays.", stacklevel=1)
        plan.sources = [own for own in plan.sources if own[1] is not None or not _was_built(own[0])]
        plan.files = {name for own in index.manifest.sources if _was_built(own) for name in own.files}
    for at, (origin, source) in enumerate(plan.sources):
        if source is not None:
            now = set(files_in(source, options_of(origin, index)))
            plan.files |= set() if inputs else now | set(origin.files)
            files = tuple(sorted((now & plan.files) | (set(origin.files) - plan.files)))
            plan.sources[at] = origin.model_copy(update={"files": files}), source
    flagged = {own.reading for own in plan.origins if plan.files.intersection(own.files)}
    plan.sources = [
        (
            own.model_copy(update={"options": own.options | dict(flags)}) if own.reading in flagged else own,
            source,
        )
        for own, source in plan.sources
    ]
    return plan


def _was_built(origin: Origin) -> bool:
    return origin.reading == BUILD and origin.location is not None


def _readable(origin: Origin) -> str | None:
    location = origin.location
    return location if location and (is_url(location) or Path(location).exists()) else None


def _name(plan: Plan, source: Any, flags: Mapping[str, Any]) -> None:
    """A named source is a known one, or takes the place of known ones, or is one more."""
    index = plan.index
    if (
        not is_frame(source)
        and not is_url(source)
        and isinstance(source, str | Path)
        and not Path(source).exists()
    ):
        raise InputError(f"Cannot read {source}: No such file or directory.")
    [new] = origins_of([source], BuildOptions.given(flags, for_update=True))
    plan.files.update(new.files)
    for at, (old, _) in enumerate(plan.sources):
        if covers(old, new):
            if covers(new, old):
                plan.sources[at] = old, source
                plan.files.update(old.files)
            return
    files, table = set(new.files), None
    if not any(files.intersection(old.files) or covers(new, old) for old in plan.origins):
        files, table = _superseded(index, source, flags)
    replaced = [old for old in plan.origins if files.intersection(old.files) or covers(new, old)]
    for old in replaced:
        is_part = len(old.files) > 1 and not (new.location and Path(new.location).is_dir())
        if is_part:
            raise InputError(
                f"{source} would replace one of the files in {old.location}. Put it there, and sync again."
            )
    plan.files |= files.union(*(old.files for old in replaced))
    built = [old for old, known in plan.sources if old.reading == BUILD and known is not None]
    if like := next(iter(replaced or built), None):
        table = table or (like.table if replaced else None)
        new = new.model_copy(update={"reading": like.reading, "options": like.options, "table": table})
    elif not index.manifest.history or index.manifest.format_1_facts is not None:
        # Format 1 did not record its flags, so the file is read as an addition, by what the index knows.
        new = new.model_copy(update={"reading": index.versions[-1].number + 1})
    at = min((at for at, old in enumerate(plan.origins) if old in replaced), default=len(plan.sources))
    plan.sources = [own for own in plan.sources if own[0] not in replaced]
    plan.sources.insert(at, (new, source))


def _superseded(index: Index, source: Any, flags: Mapping[str, Any]) -> tuple[set[str], str | None]:
    """The names of the files that this one is a later copy of, and their table.

    It has the headings of that table, or repeats most of their facts.
    """
    with warnings.catch_warnings(action="ignore"):
        given = read_given([source], BuildOptions.given(flags, for_update=True), index, silent, Findings())
    tables = [table for table in index.tables if table.name in given.rows]
    files = {file_name(cited) for table in tables for cited in table.sources[:1]}
    if given.facts and (sizes := facts_by_source(index)):
        facts = given_facts(renumbered(given.facts, index.graph(), with_aliases=False))
        repeated = stated_facts(index.facts).join(facts, on=SAME, how="semi").group_by("source").len()
        files |= {file_name(cited) for cited, count in repeated.iter_rows() if 2 * count >= sizes[cited]}
    return files, tables[0].name if len(tables) == 1 and not given.new_tables else None
