"""The answer to "What changed in the last update?"."""

from __future__ import annotations

from agent.answering.answer import Answer
from agent.dialogue.messages import kinds_asked
from indices.history.listing import described, last_changes
from indices.index import Index
from retriever.result import ResultTable

_NAMED = 10


def last_update(message: str, index: Index, most: int) -> Answer:
    """Up to `most` changes are listed, and all are counted."""
    version, kinds = described(index.versions[-1], index), kinds_asked(message)
    which = f"version {version['version']} (tkgqa {version['action']}, {version['time']})"
    changes = last_changes(index, kinds, most)
    counts = ", ".join(f"{version[kind]:,} {kind}" for kind in kinds if version[kind])
    if len(index.versions) == 1:
        text = f"The index has no version before {which}, so there is no change to show."
    elif not changes:
        text = f"Nothing was {' or '.join(kinds)} in {which}."
    else:
        lines = [f"- {own['change'].capitalize()}: {own['text']}" for own in changes[:_NAMED]]
        more = sum(version[kind] for kind in kinds) - _NAMED
        text = "\n".join([f"In {which}: {counts}.", *lines, *[f"- and {more:,} more"] * (more > 0)])
    rows = [[own["text"], own["change"], own["table"], own["source"]] for own in changes]
    return Answer(
        question=message,
        status="answered" if changes else "no_facts",
        answers=[own["text"] for own in changes],
        answer_ids=[own["text"] for own in changes],
        text=text,
        reading=f"what was {', '.join(kinds)} in version {version['version']} of the index",
        confidence=1.0,
        table=ResultTable(["what", "change", "table", "source"], rows) if rows else None,
    )
