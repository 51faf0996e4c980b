"""A Ray cluster that stays on loopback: a head with no CPU, and two worker nodes with one each.

It runs as `python -m tests.ray_cluster`, prints its address, and lasts until its input closes.
"""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).parents[1]
VARIABLES = {
    # Keeps 127.0.0.1 as it is, where Ray would look for its own address by way of 8.8.8.8.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "ORT_DISABLE_TELEMETRY": "1",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(16),
    "RAY_enable_metrics_collection": "0",
    "RAY_memory_monitor_refresh_ms": "0",
}


class Cluster(NamedTuple):
    address: str
    folder: Path
    process: subprocess.Popen

    def busy_workers(self):
        """Ray names a worker's process after the task that it runs."""
        found = []
        for child in psutil.Process(self.process.pid).children(recursive=True):
            try:
                found += [child] * "".join(child.cmdline()).startswith("ray::perform")
            except psutil.Error:
                continue
        return found

    def logs(self):
        return b"".join(path.read_bytes() for path in self.folder.glob("ray/session_2*/logs/**/*.*"))


@contextmanager
def ray_cluster():
    """Those who join it need `VARIABLES` too. The nodes have no `TKGQA_*` variable but their own home."""
    # Ray's sockets lie in this folder, and their paths must be short.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder:
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("TKGQA_", "RAY_"))}
        with subprocess.Popen(
            [sys.executable, "-m", "tests.ray_cluster"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=ROOT,
            env=kept | VARIABLES | {"TKGQA_HOME": folder, "RAY_TMPDIR": folder},
        ) as process:
            address = process.stdout.readline().strip()
            assert address.startswith("127.0.0.1:"), address
            yield Cluster(address, Path(folder), process)


def _run():
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    # Even with the dashboard and usage statistics off, this process asks the clouds' metadata services
    # where it is, and reports that statistics are off. Tasks do not need it.
    assert hasattr(Node, "start_api_server")
    Node.start_api_server = lambda *_, **__: None
    # With no TPU, Ray has no reason to ask Google's metadata service about one.
    node = {"node_ip_address": "127.0.0.1", "resources": {"TPU": 0}, "include_log_monitor": False}
    node |= {"object_store_memory": 80 * 2**20, "include_dashboard": False}
    cluster = Cluster()
    try:
        cluster.add_node(num_cpus=0, no_monitor=True, **node)
        for _ in range(2):
            cluster.add_node(num_cpus=1, **node)
        print(cluster.address, flush=True)
        sys.stdin.read()
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    _run()
