"""The agent graph, and its run as a stream of events.

resolve -> classify -> link -> decompose -> route -> plan -> verify -> answer
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any, Literal

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from agent.flow import nodes
from agent.flow.events import Answered, Event, Planned, StepDone
from agent.flow.isolation import isolated
from agent.flow.state import Context, Request, State
from retriever.plan.printer import to_text


@cache
def agent_graph() -> CompiledStateGraph[State, Context, Request, State]:
    builder = StateGraph(State, context_schema=Context, input_schema=Request)
    builder.add_node(nodes.resolve)
    steps: list[Any] = [
        nodes.classify,
        nodes.link,
        nodes.decompose,
        nodes.route,
        nodes.plan,
        nodes.verify,
        nodes.answer,
    ]
    builder.add_sequence(steps)
    builder.add_edge(START, "resolve")
    builder.add_conditional_edges("resolve", _after_resolve)
    builder.add_edge("answer", END)
    return builder.compile(name="tkgqa")


def _after_resolve(state: State) -> Literal["classify", "answer"]:
    return "answer" if state["intent"] == "examples" or not state["dialogue"].questions else "classify"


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
