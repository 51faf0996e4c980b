"""Loads a model in this process. Importing this needs the `train` extra."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import transformers

from indices.errors import InputError


def loaded(kind: Any, source: str | Path, **options: Any) -> Any:
    transformers.utils.logging.disable_progress_bar()
    try:
        return kind.from_pretrained(str(source), **options)
    except (OSError, ValueError) as error:
        raise InputError(f"The model {source} cannot be loaded: {str(error).splitlines()[0]}") from None
