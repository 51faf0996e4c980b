"""Foreign keys: those that are declared, and those that names and values show."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from indices.reading.columns import named_column
from indices.tables.cells.names import name_keys
from indices.tables.editing import no_such
from indices.tables.inference.checking import fault
from indices.tables.inference.draft import Draft, Profile
from indices.tables.inference.link_evidence import End, evidence
from indices.tables.inference.link_values import match_values
from indices.tables.inference.roles import is_row_number
from indices.tables.schema import ForeignKey
from indices.text import loose

_VALUES_TRIED = 100
"""Of each column that may refer to another."""


def infer_foreign_keys(drafts: Sequence[Draft]) -> None:
    by_name = {loose(one.raw.name): one for one in drafts} | {one.raw.name: one for one in drafts}
    for draft in drafts:
        _take_declared(draft, by_name)
    linked = {
        (one.raw.name, name) for one in drafts for link in one.schema.foreign_keys for name in link.columns
    }
    sources = [
        End(draft, profile)
        for draft in drafts
        for profile in draft.profiles
        if not draft.is_stated("foreign_keys")
        and (draft.raw.name, profile.name) not in linked
        and _may_link(profile)
    ]
    targets = [End(draft, profile) for draft in drafts for profile in _targets(draft)]
    if len(drafts) == 1:
        # Most single tables have no column that could refer to another, whatever its values.
        sources = [
            one for one in sources if any(evidence(one, target, 1, _VALUES_TRIED) for target in targets)
        ]
    for source, target in _best_links(sources, targets):
        link = ForeignKey(
            columns=(source.column.name,), table=target.table.raw.name, references=(target.column.name,)
        )
        source.table.infer(foreign_keys=(*source.table.schema.foreign_keys, link))
    for draft in drafts:
        for name in {name for link in draft.schema.foreign_keys for name in link.columns}:
            if draft[name].column.role == "measure":
                draft[name].infer(role="identifier")
        for link in draft.schema.foreign_keys:
            if len(link.columns) == 1 and (other := by_name.get(link.table)):
                match_values(draft, draft[link.columns[0]], other[link.references[0]], link.table)


def _take_declared(draft: Draft, by_name: dict[str, Draft]) -> None:
    is_stated = draft.is_stated("foreign_keys")
    kept = []
    for link in draft.schema.foreign_keys if is_stated else draft.raw.declared_foreign_keys:
        target = by_name.get(link.table) or by_name.get(loose(link.table))
        if target is None and draft.is_given:
            kept.append(link)
        elif isinstance(found := _resolved(draft, link, target, by_name), ForeignKey):
            kept.append(found)
        elif is_stated:
            raise fault(draft.edit, f"in the foreign key of {', '.join(link.columns)}, {found}")
        elif set(link.columns).isdisjoint(draft.schema.ignore):
            draft.notes.append(f"The declared foreign key of {', '.join(link.columns)} is not used: {found}")
    draft.schema = draft.schema.model_copy(update={"foreign_keys": tuple(dict.fromkeys(kept))})


def _resolved(
    draft: Draft, link: ForeignKey, target: Draft | None, by_name: dict[str, Draft]
) -> ForeignKey | str:
    """The link with each name as its table spells it, or why it names nothing."""
    if target is None:
        return no_such("table", link.table, {one.raw.name for one in by_name.values()})
    references = link.references or target.raw.declared_key or target.schema.key
    if not link.columns or len(references) != len(link.columns):
        return "it does not have as many columns as it refers to."
    ends = []
    for table, names in ((draft, link.columns), (target, references)):
        headings = [one.name for one in table.profiles]
        places = [named_column(headings, name) for name in names]
        if None in places:
            return no_such(f"column of {table.raw.name} named", names[places.index(None)], headings)
        ends.append(tuple(headings[at] for at in places if at is not None))
    return ForeignKey(columns=ends[0], table=target.raw.name, references=ends[1])


def _may_link(profile: Profile) -> bool:
    if profile.column.period or profile.encoding.ambiguity or is_row_number(profile):
        return False
    return profile.is_whole_number or (profile.is_text and profile.column.role != "text")


def _targets(draft: Draft) -> list[Profile]:
    """The key, and the other codes and names that no two rows share."""
    key = draft.key if len(draft.key) == 1 and not draft.key[0].is_time else []
    others = [
        one
        for one in draft.profiles
        if one not in key
        and _may_link(one)
        and (one.column.role == "identifier" or one.name in draft.schema.label)
    ]
    likely = (one for one in others if one.distinct_share == 1 and one.filled_share >= 0.5)
    return key + [one for one in likely if one.is_unique or one.values.drop_nulls().is_unique().all()]


def comparable(values: pl.Series) -> pl.Series:
    """As text, in which letter case, accents and spacing make no difference."""
    return name_keys(values.drop_nulls().cast(pl.String))


def _best_links(sources: Sequence[End], targets: Sequence[End]) -> list[tuple[End, End]]:
    """Each target's values are gone through once, for a sample of the values of all the sources together."""
    samples = [comparable(_spread(one.column.distinct)).unique() for one in sources]
    if not any(map(len, samples)):
        return []
    tried = pl.concat(
        pl.DataFrame({"value": values}).with_columns(source=pl.lit(at)) for at, values in enumerate(samples)
    ).with_columns(number=pl.col("value").cast(pl.Int64, strict=False))
    candidates: dict[int, list[tuple[float, End]]] = defaultdict(list)
    for target in targets:
        values = target.column.values
        name, own = ("number", values) if values.dtype.is_integer() else ("value", comparable(values))
        found = tried.filter(pl.col(name).is_in(own.implode()))
        for at, count in found["source"].value_counts().iter_rows():
            if score := evidence(sources[at], target, count / len(samples[at]), count):
                candidates[at].append((score, target))
    links = []
    for at in sorted(candidates):
        best = max(score for score, _ in candidates[at])
        tied = [target for score, target in candidates[at] if score == best]
        if len(tied) == 1 and (tied[0], sources[at]) not in links:
            links.append((sources[at], tied[0]))
    return links


def _spread(values: pl.Series) -> pl.Series:
    return values.gather_every(-(-len(values) // _VALUES_TRIED) or 1)
