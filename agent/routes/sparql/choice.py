"""Which models write for the route, by the settings and by what the index holds."""

from __future__ import annotations

import warnings
from importlib.util import find_spec

from agent.routes.sparql import parts
from agent.settings import Settings, WriterName
from indices.errors import InputError
from indices.index import Index

NO_MODEL = (
    "The sparql route needs a model. Give --llm-url or TKGQA_LLM_URL, or attach one that "
    "`tkgqa train sparql` or `tkgqa train logical-form` made."
)
_PARTS: dict[WriterName, str] = {"uniq-gen": parts.SPARQL, "llm4qa": parts.LOGICAL_FORM}


def chosen_writers(index: Index, settings: Settings) -> list[WriterName]:
    """In the order in which they are tried. One that is named and cannot run is an error."""
    named = settings.sparql_writer
    if named is None and settings.sparql_model and settings.llm_url:
        named = "llm4qa" if settings.sparql_model == parts.SERVED_NAME else "chat-sparql"
    if named:
        if lack := _lack(named, index, settings):
            raise InputError(lack)
        return [named]
    found: list[WriterName] = []
    for name, part in _PARTS.items():
        if part in index.parts.damaged():
            warnings.warn(f"The attached {part} model is damaged. Attach it again.", stacklevel=1)
        elif index.parts.folder(part):
            if lack := _lack(name, index, settings):
                warnings.warn(lack, stacklevel=1)
            else:
                found.append(name)
    return [*found, "chat-sparql"] if settings.llm_url else found


def _lack(name: WriterName, index: Index, settings: Settings) -> str | None:
    if name != "uniq-gen" and settings.llm_url:
        return None
    if name not in _PARTS:
        return f"The writer {name} needs a model server. Give --llm-url or TKGQA_LLM_URL."
    if index.parts.folder(part := _PARTS[name]) is None:
        return f"The index has no {part} model. Run `tkgqa train {part}`, and then `tkgqa attach`."
    if not all(map(find_spec, ("torch", "transformers", "peft"))):
        return f"The attached {part} model needs torch. Install the extra: pip install '.[train]'"
    return None
