import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.agent.serve.running import eventually

PROGRAM = Path(sys.executable).with_name("oxigraph")


@contextmanager
def oxigraph_serving(file):
    """The query URL of a real `oxigraph serve` on loopback that holds the file's triples."""
    store = file.with_name(f"{file.name}-store")
    subprocess.run([PROGRAM, "load", "--location", store, "--file", file], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = file.with_name(f"{file.name}.log")
    command = [PROGRAM, "serve", "--location", store, "--bind", f"127.0.0.1:{port}"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            eventually(lambda: "Listening" in log.read_text() or server.poll() is not None)
            assert server.poll() is None, log.read_text()
            yield f"http://127.0.0.1:{port}/query"
        finally:
            server.kill()
