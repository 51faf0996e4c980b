import threading
from concurrent.futures import CancelledError

import pytest

from retriever.execution import matching
from tests.agent.scripted import PLANS, VISITORS


def test_a_question_stops_between_steps(guild_agent):
    events = guild_agent.stream(VISITORS, stop=(stop := threading.Event()))
    next(events)
    stop.set()
    with pytest.raises(CancelledError):
        next(events)


def test_a_plan_stops_while_it_runs(guild_agent, monkeypatch):
    stop, match = threading.Event(), matching.match
    monkeypatch.setattr(matching, "match", lambda *arguments: stop.set() or match(*arguments))
    with pytest.raises(CancelledError):
        guild_agent.query(PLANS[VISITORS], stop=stop)
