"""The real server, in a process of its own."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx


class Running(httpx.Client):
    """A client of the server, with its `url`, `process`, `home` and `log`."""

    def __init__(self, url, process, log):
        super().__init__(base_url=url, timeout=60, trust_env=False)
        self.url, self.process, self.home, self._log = url, process, log.parent, log

    @property
    def log(self):
        return self._log.read_text()

    def ask(self, question, **fields):
        response = self.post("/v1/ask", json={"question": question, **fields})
        assert response.status_code == 200, response.text
        return response.json()


def environment(home, **variables):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("TKGQA_")}
    return kept | {f"TKGQA_{name.upper()}": str(value) for name, value in {"home": home, **variables}.items()}


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never came to pass."
        time.sleep(0.02)
    return value


@contextmanager
def serving(home, *arguments, **variables):
    """Runs `python -m agent.serve ARGUMENTS` on a free port. Keywords become `TKGQA_*` variables."""
    home.mkdir(parents=True, exist_ok=True)
    log = home / "server.log"
    command = [sys.executable, "-m", "agent.serve", *map(str, arguments), "--port", "0"]
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment(home, **variables))

    def announced():
        assert process.poll() is None, log.read_text()
        return re.search(r" at (http://\S+)\n", log.read_text())

    try:
        with Running(eventually(announced)[1], process, log) as server:
            yield server
    finally:
        process.terminate()
        try:
            process.wait(60)
        finally:
            process.kill()
