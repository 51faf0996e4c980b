"""The files that an export must not replace: an index's own, and those that it was read from."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from indices.errors import InputError
from indices.storage.files import OWN_NAME
from indices.storage.manifest import MANIFEST, has_segments

if TYPE_CHECKING:
    from indices.index import Index


def check_target(index: Index, path: Path) -> None:
    check_not_stored(path)
    if path.is_file() and _is_source(index, path):
        raise InputError(f"{path} is a source of the index, and would be overwritten. Name another file.")


def check_not_stored(path: Path) -> None:
    """Refuses a file of any index."""
    if not path.exists():
        return
    file = path.resolve()
    in_part = any(re.match(OWN_NAME, folder.name) for folder in file.parents)
    if in_part or re.match(OWN_NAME, file.name) or (file.name == MANIFEST and has_segments(file.parent)):
        raise InputError(f"{path} is a file of an index, and would be overwritten. Name another file.")


def is_same_file(one: Path, other: Path) -> bool:
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()


def _is_source(index: Index, path: Path) -> bool:
    """By the recorded paths. A source's name must do where there are none, or the files have been moved."""
    manifest = index.manifest
    origins = [*manifest.sources, *(origin for version in manifest.history for origin in version.sources)]
    locations = [origin.location for origin in origins if origin.location]
    places = [Path(own) for own in locations if "://" not in own]
    places += [Path(own) for one in origins for own in map(one.options.get, ("labels", "schema")) if own]
    if any(is_same_file(path, place) for place in places):
        return True
    is_recorded = bool(origins) and manifest.format_1_facts is None and all(map(Path.exists, places))
    if is_recorded and not any(path.resolve().is_relative_to(place.resolve()) for place in places):
        return False
    cited = [
        *index.stored_graph.facts.sources,
        *(source for table in index.tables for source in table.sources),
    ]
    # A sheet's or a table's name may follow the file's.
    names = "|".join(map(re.escape, {path.name, path.resolve().name}))
    return any(re.search(rf"(^|[/\\])({names})($|\[)", source) for source in cited)
