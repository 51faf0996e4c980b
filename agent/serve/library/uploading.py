"""`PUT /v1/graphs/NAME`: files in, and an index built or synced."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import anyio
import tomli_w
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import Response

from agent.serve.asking import Lines
from agent.serve.errors import ApiError, Json
from agent.serve.library.building import Job
from agent.serve.library.folder import file_name
from agent.serve.runner import Watcher
from agent.serve.service import Service
from agent.serve.streaming import Stream
from indices.errors import InputError
from indices.storage.writer import writing

_MOST_FILES = 1000
_SECONDS_BETWEEN_REPORTS = 5
_LOOSE_FIELDS = ("files", "schema")


class Reading(BaseModel):
    """The flags of `index` that a caller may give. None of them names a path."""

    model_config = ConfigDict(extra="forbid")

    day_first: bool | None = None
    decimal_comma: bool | None = None
    header: bool | None = None
    skip_bad_rows: bool | None = None
    encoding: Annotated[str, Field(pattern=r"^[\w-]{1,30}$")] | None = None


class Upload(Reading):
    dry_run: bool = False
    yes: bool = False
    stream: bool = False


async def put_graph(service: Service, name: str, request: Request) -> Response:
    """Nothing is written in the library before the whole body has come."""
    service.catalog.library_for(name)
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise InputError("Send the files as multipart/form-data, each in a part named files.")
    form = await request.form(max_files=_MOST_FILES)
    fields = {key: value for key, value in form.items() if key not in _LOOSE_FIELDS}
    try:
        upload = Upload.model_validate({**request.query_params, **fields})
    except ValidationError as error:
        raise RequestValidationError(
            [own | {"loc": ("body", *own["loc"])} for own in error.errors()]
        ) from None
    work = partial(_carry_out, service, name, form, upload)
    return Stream(work, _Progress()) if upload.stream else Json(await work(_unheard))


class _Progress(Lines):
    def progress(self, line: str | None) -> list[str]:
        return [line or "{}\n"]

    def result(self, result: dict[str, Any]) -> list[str]:
        return self.line({"result": result})


async def _unheard(line: str | None) -> None:
    """For a caller who wants no progress."""


async def _carry_out(
    service: Service, name: str, form: FormData, upload: Upload, watcher: Watcher
) -> dict[str, Any]:
    try:
        async with service.building:
            library = service.catalog.library_for(name)
            with library.upload(name) as folder:
                options = upload.model_dump(include=set(Reading.model_fields), exclude_none=True)
                if "schema" in form:
                    options["schema"] = str(await _store_schema(form["schema"], folder))
                files = await anyio.to_thread.run_sync(_store_files, form, folder / "files")
                if not files and not (options and library.index(name).exists()):
                    raise InputError("No file came. Send each in a part named files.")
                job = Job(
                    index=library.index(name),
                    upload=folder,
                    files=files,
                    options=options,
                    dry_run=upload.dry_run,
                    yes=upload.yes,
                    encoder=service.settings.encoder,
                    home=service.settings.home,
                )
                result = await _run(job, watcher)
    except OSError as error:
        raise ApiError(507, "cannot_write", f"The library cannot be written: {error.strerror}.") from None
    finally:
        with anyio.CancelScope(shield=True):
            await form.close()
    if not upload.dry_run:
        await watcher(json.dumps({"stage": "Loading", "done": 0, "total": None}) + "\n")
        await service.catalog.latest(name)
    return {"id": name, "object": "graph", "dry_run": upload.dry_run, **result}


def _store_files(form: FormData, folder: Path) -> list[Path]:
    folder.mkdir()
    stored: dict[str, Path] = {}
    for part in form.getlist("files"):
        if not isinstance(part, UploadFile):
            raise InputError("A part named files must hold a file. The server opens no path or URL.")
        name = file_name(part.filename or "")
        if name.lower() in stored:
            raise InputError(f"Two files are named {name}. Rename one.")
        stored[name.lower()] = folder / name
        with (folder / name).open("xb") as file:
            shutil.copyfileobj(part.file, file)
    return list(stored.values())


async def _store_schema(part: UploadFile | str, folder: Path) -> Path:
    """It is TOML, as `index --schema` takes it, or the same fields as JSON."""
    try:
        text = part if isinstance(part, str) else (await part.read()).decode("utf-8-sig")
        stated = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
        (path := folder / "schema.toml").write_text(tomli_w.dumps(stated), encoding="utf-8")
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(f"The schema is neither TOML nor JSON without nulls: {error}.") from None
    return path


async def _run(job: Job, watcher: Watcher) -> dict[str, Any]:
    """A caller who leaves cancels this, and the process is then killed."""
    command = [sys.executable, "-P", "-m", "agent.serve.library.building"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdin and process.stdout
    read, has_ended = process.stdout.readline, False

    async def keep_alive() -> None:
        while True:
            await watcher(None)
            await anyio.sleep(_SECONDS_BETWEEN_REPORTS)

    try:
        with process.stdin:
            process.stdin.write(job.model_dump_json().encode())
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(keep_alive)
            while line := await anyio.to_thread.run_sync(read, abandon_on_cancel=True):
                if "stage" not in (last := _without_folders(json.loads(line), job)):
                    has_ended = True
                    break
                await watcher(json.dumps(last) + "\n")
            tasks.cancel_scope.cancel()
    finally:
        process.kill()
        process.wait()
        process.stdout.close()
        if not has_ended and job.index.exists():
            # The next writer deletes what a killed one left.
            with suppress(InputError), writing(job.index):
                pass
    if not has_ended:
        raise RuntimeError(f"Indexing ended with the code {process.returncode}.")
    if "error" in last:
        raise ApiError(409, "needs_yes", last["error"]) if last["needs_yes"] else InputError(last["error"])
    return dict(last["result"])


def _without_folders(report: dict[str, Any], job: Job) -> dict[str, Any]:
    """A caller knows a file by its name, and is not told where the server keeps it."""
    folder = re.escape(str(job.upload.parent)) + r"[/\\][0-9a-f]{16}[/\\]"
    whole, start = re.compile(rf"{folder}files(?![/\\])"), re.compile(rf"{folder}(?:files[/\\])?")

    def plain(text: str) -> str:
        return start.sub("", whole.sub("the upload", text)).replace(str(job.index), job.index.name)

    if "error" in report:
        report["error"] = plain(report["error"])
    if "result" in report:
        report["result"]["warnings"] = list(map(plain, report["result"]["warnings"]))
    return report
