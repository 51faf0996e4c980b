"""The agent graph, and its run as a stream of events.

resolve -> classify -> link -> decompose -> route -> plan, sparql, read or predict -> verify -> answer

`verify` goes back to `route` while the question is not understood and a route is left, and for `predict`
also when the graph has no facts.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from agent.flow import nodes
from agent.flow.events import Answered, Event, Planned, Route, StepDone
from agent.flow.isolation import isolated
from agent.flow.state import Context, Request, State
from agent.settings import ROUTES
from retriever.plan.printer import to_text


@cache
def agent_graph() -> CompiledStateGraph[State, Context, Request, State]:
    builder = StateGraph(State, context_schema=Context, input_schema=Request)
    builder.add_node(nodes.resolve)
    understanding: list[Any] = [nodes.classify, nodes.link, nodes.decompose, nodes.route]
    answering: list[Any] = [nodes.plan, nodes.sparql, nodes.read, nodes.predict, nodes.verify, nodes.answer]
    builder.add_sequence(understanding)
    for node in answering:
        builder.add_node(node)
    builder.add_edge(START, "resolve")
    builder.add_conditional_edges("resolve", _after_resolve)
    builder.add_conditional_edges("route", _after_route)
    for route in ROUTES:
        builder.add_edge(route, "verify")
    builder.add_conditional_edges("verify", _after_verify)
    builder.add_edge("answer", END)
    return builder.compile(name="tkgqa")


def _after_resolve(state: State) -> Literal["classify", "answer"]:
    return "answer" if state["intent"] == "examples" or not state["dialogue"].questions else "classify"


def _after_route(state: State) -> Route:
    return state["routed"].route


def _after_verify(state: State, runtime: Runtime[Context]) -> Literal["route", "answer"]:
    return "route" if nodes.next_route(state, runtime.context) else "answer"


def run(request: Request, context: Context) -> Iterator[Event]:
    state: dict[str, Any] = {}
    for updates in isolated(agent_graph().stream(request, context=context, stream_mode="updates")):
        context.session.check_stop()
        for step, update in updates.items():
            state.update(update)
            yield StepDone(step)
            if "routed" in update:
                yield state["routed"]
            if "result" in update:
                yield Planned(to_text(state["decision"].plan), state["decision"].confidence)
    yield Answered(state["answer"], state["dialogue"])
