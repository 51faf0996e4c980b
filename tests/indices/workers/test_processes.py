import psutil
import pytest

from indices.errors import InputError
from indices.workers.jobs import Job
from indices.workers.pool import LostWorkerError, in_order
from indices.workers.processes import processes
from tests.indices.workers.chores import start


def test_results_and_warnings_come_in_order_until_an_error():
    items, found = [*range(50), "warn", 51, "damaged", 53], []
    with (
        pytest.warns(UserWarning) as warned,
        pytest.raises(InputError, match="it is torn"),
        processes(2) as pool,
    ):
        found.extend(in_order(pool, Job(start), items, batch=5))
    assert [item for item, _ in found] == items[:52]
    assert [str(warning.message) for warning in warned] == ["From an item"]
    assert not any(psutil.pid_exists(worker) for _, worker in found)


def test_a_killed_worker_is_replaced(tmp_path):
    items = [1, 2, tmp_path / "dies once", 4, 5]
    with processes(2) as pool:
        assert [item for item, _ in in_order(pool, Job(start), items)] == items
    assert items[2].exists()


def test_work_that_kills_every_worker_is_given_up():
    with processes(1) as pool, pytest.raises(LostWorkerError, match="4 times"):
        list(in_order(pool, Job(start), ["die"]))
