import threading
from concurrent.futures import ThreadPoolExecutor

from agent.serve.turns import Turns


def test_work_does_not_overlap():
    turns, inside = Turns(60), []

    def work():
        inside.append(None)
        threading.Event().wait(0.002)
        count = len(inside)
        inside.pop()
        return count

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(turns.take, [work] * 20)) == [1] * 20


def test_slow_work_is_joined_by_the_next():
    turns, both = Turns(0.01), threading.Barrier(2, timeout=30)
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(turns.take, [both.wait] * 2)) == [0, 1]
