"""What may hold an erased thing outside the index's facts and rows."""

from __future__ import annotations

import shutil
import sqlite3
from contextlib import closing
from typing import Any

from agent.dialogue.stores import sqlite_store
from agent.settings import Settings
from indices.parts import GLOSSARY
from indices.text import fold
from indices.updating.erasing.commands import Erased
from retriever.sparql.cache import drop_stores


def clear_derived(erased: Erased, settings: Settings) -> None:
    """Every SPARQL store goes, since the index may have been queried under another path."""
    drop_stores(settings.home)
    for digest in erased.digests:
        for folder in settings.work.glob(f"groups-*-{digest}-*/"):
            shutil.rmtree(folder)


def traces_of(erased: Erased, settings: Settings, forget: bool) -> dict[str, Any]:
    manifest = erased.index.manifest
    return {
        "parts": sorted(manifest.parts.keys() - {GLOSSARY}),
        "conversations": _conversations(erased, settings, forget),
        "sources": [own.location for own in manifest.sources if own.location],
        "still_named": erased.is_still_named(),
    }


def _conversations(erased: Erased, settings: Settings, forget: bool) -> list[str]:
    """The threads about this index in which any turn has a word of the name. `forget` deletes them."""
    if not settings.chats.exists():
        return []
    opening = f"{erased.index.path.resolve()}#"
    words = {word for name in erased.erasure.mentions.names for word in fold(name).split()}
    threads = set()
    with sqlite_store(settings.chats) as store, store.reaching():
        for saved in store.checkpointer.list(None):
            thread = saved.config["configurable"]["thread_id"]
            if thread.startswith(opening) and words.intersection(
                fold(str(saved.checkpoint["channel_values"])).split()
            ):
                threads.add(thread.removeprefix(opening))
        for thread in threads if forget else ():
            store.checkpointer.delete_thread(opening + thread)
    if threads and forget:
        # SQLite keeps the bytes of deleted rows until the file is written anew.
        with closing(sqlite3.connect(settings.chats)) as connection:
            connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    return sorted(threads)
