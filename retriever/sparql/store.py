"""The `Engine` of a local index: what an export holds, in a read-only store behind worker processes."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indices.rdf.triples import Literal, Node, Triple
from retriever.sparql.cache import build_store, store_name
from retriever.sparql.engine import ROW_LIMIT, Deadline, Limits, Solutions
from retriever.sparql.guard import guarded, sparql_pool
from retriever.sparql.tokens import tokenize

if TYPE_CHECKING:
    from threading import Event

    from indices.index import Index


class Store:
    """Threads may share it. The first query waits for the store to be built, outside its time limit."""

    def __init__(self, index: Index, home: Path | None = None, limits: Limits | None = None) -> None:
        self._index, self._limits = index, limits or Limits()
        cache = Path(home or os.environ.get("TKGQA_HOME") or "~/.tkgqa").expanduser().absolute() / "stores"
        self._folder = cache / store_name(index)
        if not self._folder.is_dir() and not _is_writable(cache):
            cache = Path(tempfile.mkdtemp(prefix="tkgqa-"))
            weakref.finalize(self, shutil.rmtree, cache, ignore_errors=True)
            self._folder = cache / self._folder.name
        self._pool = sparql_pool(self._folder, self._limits)

    def solve(
        self, query: str, time_limit: float, row_limit: int = ROW_LIMIT, stop: Event | None = None
    ) -> Solutions:
        deadline = Deadline(time_limit, stop)
        self._prepare(deadline)
        reply = guarded(self._pool, query, self._index.rdf.prefixes, self._limits, deadline, row_limit + 1)
        if "truth" in reply:
            return Solutions(truth=reply["truth"])
        names = reply["variables"]
        columns = [names.index(name) for name in _as_written(names, query)]
        rows = tuple(tuple(_node(row[at]) for at in columns) for row in reply["rows"][:row_limit])
        return Solutions(tuple(names[at] for at in columns), rows, cut=len(reply["rows"]) > row_limit)

    def _prepare(self, deadline: Deadline) -> None:
        """A store's time of change tells the cache that it is in use."""
        try:
            os.utime(self._folder)
        except FileNotFoundError:
            with deadline.paused():
                build_store(self._index, self._folder, deadline)
            self._pool = sparql_pool(self._folder, self._limits)
        except OSError:
            pass


def _as_written(variables: list[str], query: str) -> list[str]:
    """Oxigraph sorts the columns of `SELECT *` by name, and the first column is the answer."""
    if len(variables) < 2:
        return variables
    tokens = tokenize(query)
    head = [token.keyword for token in takewhile(lambda token: token.text not in ("{", "("), tokens)]
    if "select" not in head or "*" not in head:
        return variables
    written = dict.fromkeys([*(token.text[1:] for token in tokens if token.kind == "variable"), *variables])
    return [name for name in written if name in variables]


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)


def _node(plain: Any) -> Any:
    node: Node | None = Literal(*plain) if isinstance(plain, list) else plain
    return Triple(*map(_node, plain["triple"])) if isinstance(plain, dict) else node
