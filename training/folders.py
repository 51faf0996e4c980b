"""Where unfinished training is kept."""

import hashlib
import json
from pathlib import Path


def digest(*inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=str).encode()).hexdigest()[:12]


def run_folder(work: Path, name: str, *inputs: object) -> Path:
    """The same for the same inputs, so a run is only ever resumed by its own command."""
    folder = work / f"{name}-{digest(*inputs)}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder
