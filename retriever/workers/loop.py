"""What every worker process does: it reads a request and writes a reply, each one line of JSON."""

from __future__ import annotations

import errno
import json
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

Message = dict[str, Any]

_MOST_CHARACTERS = 100_000_000
_TOO_LARGE = '{"fault": "its result is over 100 MB"}'
_GRACE_SECONDS = 5


def serve(reply_to: Callable[[Message], Message], memory_bytes: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        for limit, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, memory_bytes)):
            with suppress(ValueError, OSError):
                resource.setrlimit(limit, (most, most))
    alarm = getattr(signal, "alarm", lambda seconds: 0)
    print("{}", flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        # The alarm ends a query whose parent died before it could.
        alarm(int(min(request["seconds"], 2**30)) + _GRACE_SECONDS)
        try:
            reply = json.dumps(reply_to(request))
            print(reply if len(reply) <= _MOST_CHARACTERS else _TOO_LARGE, flush=True)
        except MemoryError:
            # Memory that was freed may still count against the process, so the next query gets a new one.
            os._exit(errno.ENOMEM)
        alarm(0)
