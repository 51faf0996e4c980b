"""The HTTP routes, other than the page and MCP."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel, Field

from agent.answering.answer import Answer
from agent.serve.asking import JSON_LINES, Question, answer
from agent.serve.chat.completions import complete
from agent.serve.chat.request import ChatRequest, ResponsesRequest
from agent.serve.chat.responses import respond
from agent.serve.errors import ErrorBody, Json
from agent.serve.service import Asking, Service, Thread
from agent.tools.overview import Overview


class Translation(BaseModel):
    dataset: str
    question: str
    query: str = Field(description="Empty if no route has a query for the question.")


def router(service: Service) -> APIRouter:
    routes = APIRouter(default_response_class=Json, responses={"default": {"model": ErrorBody}})
    catalog = service.catalog

    @routes.post("/v1/ask", response_model=Answer, responses={200: {"content": {JSON_LINES: {}}}})
    async def ask(body: Question) -> Response:
        """Answer one question."""
        return await answer(service, body)

    @routes.post("/v1/chat/completions", responses={200: {"content": {"text/event-stream": {}}}})
    async def chat_completions(body: ChatRequest) -> Response:
        """OpenAI's chat completion, with the answer object as `tkgqa`."""
        return await complete(service, body)

    @routes.post("/v1/responses", responses={200: {"content": {"text/event-stream": {}}}})
    async def responses(body: ResponsesRequest) -> Response:
        """OpenAI's response, with the answer object as `tkgqa`."""
        return await respond(service, body)

    @routes.get("/text2sparql")
    async def text2sparql(dataset: str, question: str) -> Translation:
        """The SPARQL for a question, as the TEXT2SPARQL challenge asks for it."""
        served = await catalog.current(catalog.of_dataset(dataset))
        with_query = [route for route in served.agent.routes() if route in ("plan", "sparql")] or ["plan"]
        found = await service.ask(question, (), Asking(model=served.name, route=with_query))
        return Translation(dataset=dataset, question=question, query=found.sparql or "")

    @routes.get("/v1/models")
    async def models() -> dict[str, Any]:
        """The graphs that are served, with their versions."""
        return {"object": "list", "data": [served.model for served in await catalog.all_current()]}

    @routes.get("/v1/models/{model:path}")
    async def model(model: str) -> dict[str, Any]:
        return (await catalog.current(model)).model

    @routes.get("/v1/graph")
    async def graph(model: str | None = None) -> Overview:
        """What a graph holds, with example questions."""
        served = await catalog.current(model)
        return await service.runner.run(lambda stop: served.overview)

    @routes.delete("/v1/threads/{thread_id:path}")
    async def forget(thread_id: Annotated[Thread, Path()], model: str | None = None) -> dict[str, Any]:
        """Delete a stored conversation."""
        await service.forget(model, thread_id)
        return {"id": thread_id, "object": "thread.deleted", "deleted": True}

    @routes.head("/health", include_in_schema=False)
    @routes.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @routes.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """Prometheus metrics."""
        return Response(service.metrics.text(), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return routes
