"""The HTTP routes that show, export and change what an index holds."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from agent.agent import Agent
from agent.as_of import read_as_of
from agent.serve import browsing
from agent.serve.downloads import Export, export
from agent.serve.errors import ErrorBody, Json
from agent.serve.library.uploading import put_graph
from agent.serve.service import KnownAt, Service
from agent.understanding.leaning import stands_alone
from agent.understanding.question import classify_alone
from indices.errors import InputError
from indices.time.value import Time

Text = Annotated[str, Query(max_length=2000)]
_FILES = {"files": {"type": "array", "items": {"type": "string", "format": "binary"}}}
_UPLOAD = {"requestBody": {"content": {"multipart/form-data": {"schema": {"properties": _FILES}}}}}


class Lesson(BaseModel):
    model: str | None = None
    words: str
    meaning: str | None = None
    kind: str | None = None
    forget: bool = False
    follows: bool = Field(default=False, description="Whether the words came after other questions.")


def router(service: Service) -> APIRouter:
    routes = APIRouter(default_response_class=Json, responses={"default": {"model": ErrorBody}})
    catalog, run = service.catalog, service.runner.run

    @routes.get("/v1/graphs")
    async def graphs() -> dict[str, Any]:
        """The graphs' names, without loading any, and the limit on an upload if there is a library."""
        data = [{"id": name, "writable": catalog.is_writable(name)} for name in catalog.names]
        return {"data": data, "max_upload_bytes": catalog.library and service.max_upload_bytes}

    @routes.put("/v1/graphs/{name}", openapi_extra=_UPLOAD)
    async def put(name: str, request: Request) -> Response:
        """Build a graph in the library from files, or sync it with them."""
        return await put_graph(service, name, request)

    @routes.get("/v1/schema")
    async def schema(model: str | None = None) -> dict[str, Any]:
        """How each table was read, with its first rows, and what the user has `stated` of that."""
        served = await catalog.current(model)
        return await run(lambda stop: browsing.schema_of(served.resources.index))

    @routes.get("/v1/contents")
    async def contents(model: str | None = None) -> dict[str, Any]:
        """The graph's `sources` and `versions`, its `kinds` of things, and what it was `taught`."""
        from indices.history.listing import versions_of

        served = await catalog.current(model)

        def listed() -> dict[str, Any]:
            versions = versions_of(index := served.resources.index)
            for said, version in zip(versions, index.versions, strict=True):
                # The names of the files, and not where the server keeps them.
                said["sources"] = [name for origin in version.sources for name in origin.files]
            return {
                "revision": index.parts.revision,
                "sources": [name for origin in index.manifest.sources for name in origin.files],
                "versions": versions,
                "kinds": served.kinds,
                "taught": served.agent.teach(),
            }

        return await run(lambda stop: listed())

    @routes.get("/v1/names")
    async def names(text: Text, model: str | None = None) -> dict[str, Any]:
        """Names, columns and relations that begin as the text ends."""
        served = await catalog.current(model)
        return {"data": await run(lambda stop: browsing.completions(served.resources, text))}

    @routes.get("/v1/about")
    async def about(name: Text, model: str | None = None, known_at: KnownAt | None = None) -> dict[str, Any]:
        """The facts about each thing of a name."""
        served = await catalog.current(model)
        now = read_as_of(service.settings.as_of or Time.today())
        found = await run(lambda stop: browsing.facts_about(served.at(known_at), name, now, stop))
        return {"data": found}

    @routes.post("/v1/export", response_class=Response)
    async def download(body: Export) -> Response:
        """An answer's result or evidence, as CSV or a workbook."""
        return await export(service, body)

    @routes.post("/v1/teach")
    async def teach(body: Lesson) -> dict[str, Any]:
        """Teach a graph in the library what some words mean, or have it forget them."""
        served = await catalog.current(body.model)
        catalog.library_for(served.name)

        def store() -> list[dict[str, str]]:
            if body.follows and not stands_alone(classify_alone(body.words[:2000], Time.today(), "UTC")):
                raise InputError("A follow-up cannot be remembered. Ask the question in full.")
            # An agent goes over to what it is taught, and requests in progress must keep their version.
            return Agent(served.resources).teach(body.words, body.meaning, kind=body.kind, forget=body.forget)

        taught = await run(lambda stop: store())
        await catalog.latest(served.name)
        return {"taught": taught}

    return routes
