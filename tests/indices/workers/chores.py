"""What the workers under test do with an item."""

import os
import signal
import warnings
from pathlib import Path

from indices.storage.manifest import DamagedIndexError


def start():
    warnings.warn("From the start", stacklevel=1)
    return handle


def handle(item):
    match item:
        case "damaged":
            raise DamagedIndexError(Path("folder"), "it is torn")
        case "warn":
            warnings.warn("From an item", stacklevel=1)
        case "die":
            os.kill(os.getpid(), signal.SIGKILL)
        case Path() if not item.exists():
            item.touch()
            os.kill(os.getpid(), signal.SIGKILL)
    return item, os.getpid()
