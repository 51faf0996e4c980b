"""The agent graph, and its run as a stream of events.

resolve -> classify -> link -> decompose -> route -> plan, model, sparql, read or predict -> verify -> answer
                                                             |  ^
                                                             v  |
                                                            tools

`verify` sends a model's mistake back to it, and goes on to the next route while there is a reason to.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from agent.flow import nodes
from agent.flow.events import Answered, CheckingModel, Event, Planned, Routed, StepDone, ToolUsed
from agent.flow.isolation import isolated
from agent.flow.routes import Leg
from agent.flow.state import Context, Request, State
from agent.llm.messages import metered
from agent.routes.protocol import Attempt

_NODE_OF: dict[Leg, str] = {
    "plan": "plan",
    "model": "model",
    "sparql": "sparql",
    "chat": "sparql",
    "read": "read",
    "predict": "predict",
}
_ANNOUNCED: dict[Leg, Routed] = {
    "plan": Routed("plan", "local"),
    "model": Routed("plan", "model"),
    "sparql": Routed("sparql", "model"),
    "chat": Routed("sparql", "model"),
    "read": Routed("read", "model"),
    "predict": Routed("predict", "local"),
}
_NODES_BESIDE_THE_MODEL_S = 30


@cache
def agent_graph() -> CompiledStateGraph[State, Context, Request, State]:
    builder = StateGraph(State, context_schema=Context, input_schema=Request)
    understanding: list[Any] = [nodes.classify, nodes.link, nodes.decompose, nodes.route]
    others: list[Any] = [nodes.resolve, nodes.tools, nodes.verify, nodes.answer]
    routes = list(dict.fromkeys(_NODE_OF.values()))
    builder.add_sequence(understanding)
    for node in others:
        builder.add_node(node)
    for name in routes:
        builder.add_node(name, nodes.propose)
        builder.add_conditional_edges(name, _after_proposing, ["tools", "verify"])
    builder.add_edge(START, "resolve")
    builder.add_conditional_edges("resolve", _after_resolve, ["classify", "answer"])
    builder.add_conditional_edges("route", _to_the_leg, [*routes, "answer"])
    builder.add_conditional_edges("tools", _to_the_leg, routes)
    builder.add_conditional_edges("verify", _after_verify, [*routes, "route", "answer"])
    builder.add_edge("answer", END)
    return builder.compile(name="tkgqa")


def _after_resolve(state: State) -> str:
    is_about_index = state["intent"] in ("examples", "changes")
    return "answer" if is_about_index or not state["dialogue"].questions else "classify"


def _to_the_leg(state: State) -> str:
    return _NODE_OF[leg] if (leg := state["leg"]) else "answer"


def _after_proposing(state: State) -> str:
    return "tools" if (draft := state["draft"]) and draft.calls else "verify"


def _after_verify(state: State) -> str:
    return "route" if isinstance(state["draft"], Attempt) and state["leg"] else _to_the_leg(state)


def run(request: Request, context: Context) -> Iterator[Event]:
    return isolated(_events(request, context))


def _events(request: Request, context: Context) -> Iterator[Event]:
    state: dict[str, Any] = {}
    # Each of a model's steps takes up to three nodes, and two legs may be a model's.
    most = _NODES_BESIDE_THE_MODEL_S + 6 * context.routes.resources.settings.max_model_steps
    with metered() as usage:
        for updates in agent_graph().stream(
            request, {"recursion_limit": most}, context=context, stream_mode="updates"
        ):
            context.session.check_stop()
            for step, update in updates.items():
                state.update(update)
                yield StepDone(step)
                yield from _reported(step, state, context)
    yield Answered(state["answer"], state["dialogue"], usage)


def _reported(step: str, state: dict[str, Any], context: Context) -> Iterator[Event]:
    draft = state.get("draft")
    if step == "route" and (leg := state["leg"]):
        yield _ANNOUNCED[leg]
        if leg == "model" and context.routes.will_check_model():
            yield CheckingModel()
    elif step == "tools" and draft:
        yield from (ToolUsed(output.call.name, output.summary) for output in draft.outputs)
    elif step == "verify" and isinstance(draft, Attempt) and draft.answer.plan:
        yield Planned(draft.answer.plan, draft.answer.confidence)
