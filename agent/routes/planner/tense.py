"""The present tense asks about now, even when nothing holds now.

The ranking marks down a reading that finds nothing. Left at that, "who is the mayor" of a town that has none
would lose to the reading that lists its past mayors, and "who left in 2005" to those who were there then.
"""

from __future__ import annotations

from agent.routes.planner.heads import Head
from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Clause, Window
from agent.understanding.tense import is_present
from retriever.plan import nodes as n
from retriever.plan.walk import rebuild

_ANY_TIME = n.Range(None, None)
_TEST_OF_EDGE = {"start": "starts-in", "end": "ends-in"}


def holds_at_other_times(space: Workspace, clause: Clause, plan: n.Plan) -> bool:
    """For a plan that finds nothing: whether that is only for keeping to the question's tense or verb."""
    window = clause.window
    if window and window.test == _TEST_OF_EDGE.get(clause.edge):
        widened = clause._replace(window=Window("during", window.times)).facts()
        return space.session.size(widened) > 0
    said = any(time.relation == "now" for time in space.question.times)
    if not (said or is_present(space.linked, clause.trigger)):
        return False
    at_any_time = rebuild(plan, _at_any_time)
    return at_any_time != plan and space.session.size(at_any_time) > 0


def misses_the_present(space: Workspace, clause: Clause, head: Head) -> bool:
    """Whether a clause in the present tense has no time, and none of its dated facts holds now."""
    if (
        head.kind not in ("names", "count", "exists")
        or space.knowledge.timings[clause.relation] != "interval"
    ):
        return False
    if clause.window or clause.anchor or clause.selector or clause.aspect:
        return False
    if not is_present(space.linked, clause.trigger):
        return False
    now, ever = (clause._replace(window=Window("during", times)).facts() for times in (n.Now(), _ANY_TIME))
    return not space.session.size(now) and space.session.size(ever) > 0


def _at_any_time(node: n.Plan) -> n.Plan:
    match node:
        case n.Timed("during", facts, n.Now()):
            return n.Timed("during", facts, _ANY_TIME)
    return node
