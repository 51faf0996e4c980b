"""How another process comes to answer an evaluation's questions as this one would."""

from __future__ import annotations

import os
import socket
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pydantic import SecretStr

from agent.agent import Agent
from agent.evaluation import provenance
from agent.evaluation.asking import Asker
from agent.evaluation.output import Record
from agent.evaluation.questions import Question
from agent.process import tune_process
from agent.resources import Resources
from agent.settings import Settings
from indices.errors import InputError
from indices.index import Index
from indices.workers.jobs import Job

_ENDPOINT_KEY = "TKGQA_ENDPOINT_AUTHORIZATION"


class MismatchError(InputError):
    """A worker lacks the run's index, or has other facts, parts, aliases or code."""


def answering_job(asker: Asker, folder: Path, workers: int) -> Job[Question, Record]:
    """The workers split the bound on model requests. Keys go with the job, which nothing logs."""
    settings = asker.resources.settings
    encoder = settings.encoder
    own = {
        "llm_concurrency": max(1, settings.llm_concurrency // workers),
        "aliases": settings.aliases and settings.aliases.absolute(),
        "encoder": str(Path(encoder).absolute()) if encoder and Path(encoder).is_dir() else encoder,
    }
    key = SecretStr(os.environ.get(_ENDPOINT_KEY, "") if asker.resources.index.endpoint else "")
    return Job(partial(_start, folder, settings.model_copy(update=own), key, asker.run, asker.today))


def _start(
    folder: Path, settings: Settings, endpoint_key: SecretStr, run: dict[str, str], today: str
) -> Callable[[Question], Record]:
    tune_process()
    if endpoint_key:
        os.environ[_ENDPOINT_KEY] = endpoint_key.get_secret_value()
    worker = f"A worker on {socket.gethostname()}"
    try:
        resources = Resources(Index.open(folder, settings.encoder).at(settings.known_at), settings)
        asker = Asker(Agent(resources), resources, run, today)
        asker.load()
        # Only after loading, so that a part which was deleted meanwhile shows as a difference.
        found = provenance.of_run(resources)
    except (InputError, OSError) as error:
        raise MismatchError(f"{worker} cannot load the index. {error}") from error
    if different := next((name for name in run if found[name] != run[name]), None):
        raise MismatchError(f"{worker} would give answers made {provenance.CAUSES[different]}.")
    return asker
