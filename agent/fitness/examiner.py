"""Puts model-written questions on invented data to a model, and remembers the verdict."""

from __future__ import annotations

import hashlib
import json
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from agent.llm.errors import ModelServerError
from agent.settings import Settings
from indices.errors import InputError
from indices.time.value import Time

if TYPE_CHECKING:
    from agent.answering.answer import Answer
    from agent.flow.routes import Routes
    from agent.llm.client import ModelClient

MOST_WRONG, MOST_MISSED = 1, 2
"""A fit model gives no more wrong answers than this, and is right on all but so many questions."""

_FOLDER = Path(__file__).parent
_TODAY = Time.of(2024, 6, 1)
_examining = threading.Lock()


@dataclass(frozen=True, slots=True)
class Marked:
    question: str
    outcome: Literal["right", "wrong", "declined"]


@dataclass(frozen=True, slots=True)
class Verdict:
    """The questions end early once the model has failed."""

    model: str
    is_fit: bool
    questions: list[Marked]


class Examiner:
    """Threads may share it. It holds the verdict itself too, in case the home folder cannot be written."""

    def __init__(self, settings: Settings, client: Callable[[], ModelClient]) -> None:
        self._settings, self._client = settings, client
        self._is_fit: bool | None = None

    def known(self) -> bool | None:
        if self._is_fit is None:
            with suppress(OSError, ValueError, KeyError, InputError, ModelServerError):
                self._is_fit = json.loads(self._file().read_text(encoding="utf-8"))["is_fit"] is True
        return self._is_fit

    def is_fit(self, stop: threading.Event | None) -> bool:
        if (known := self.known()) is not None:
            return known
        with _examining:
            if self.known() is None and not self.examine(stop).is_fit:
                warnings.warn(
                    "The model failed `tkgqa check-model`, so its readings will only be offered.",
                    stacklevel=1,
                )
            return bool(self._is_fit)

    def examine(self, stop: threading.Event | None = None) -> Verdict:
        """Always asks anew. A broken server raises ModelServerError, and leaves no verdict."""
        file, marks = self._file(), list[Marked]()
        for marked in self._marks(stop):
            marks.append(marked)
            if not _passes(marks):
                break
        verdict = Verdict(self._model(), _passes(marks), marks)
        self._is_fit = verdict.is_fit
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(asdict(verdict), indent=1), encoding="utf-8")
        return verdict

    def _model(self) -> str:
        return self._client().model_name(self._settings.planner_model)

    def _file(self) -> Path:
        """A verdict holds for one model at one URL, and for these questions."""
        identity = f"{self._settings.llm_url}\n{self._model()}\n".encode()
        digest = hashlib.sha256(identity + (_FOLDER / "questions.jsonl").read_bytes()).hexdigest()
        return self._settings.home.expanduser() / "models" / f"{digest[:24]}.json"

    def _marks(self, stop: threading.Event | None) -> Iterator[Marked]:
        lines = (_FOLDER / "questions.jsonl").read_text(encoding="utf-8").splitlines()
        routes: dict[str, Routes] = {}
        with tempfile.TemporaryDirectory(prefix="tkgqa-", ignore_cleanup_errors=True) as scratch:
            for probe in map(json.loads, lines):
                if (source := probe["source"]) not in routes:
                    routes[source] = self._routes(source, Path(scratch))
                answer = _ask(routes[source], probe["question"], stop)
                yield Marked(probe["question"], _outcome(answer, probe["answers"]))

    def _routes(self, source: str, scratch: Path) -> Routes:
        from agent.flow.routes import Routes
        from agent.resources import Resources
        from indices.building import BuildOptions, build_index

        encoder = self._settings.encoder
        options = BuildOptions(encoder=encoder) if encoder else BuildOptions()
        index = build_index([_FOLDER / source], scratch / Path(source).stem, options)
        unrelated = dict.fromkeys(("aliases", "routes", "sparql_model", "sparql_writer"))
        return Routes(
            Resources(index, self._settings.model_copy(update=unrelated | {"home": scratch}), self._client())
        )


def _ask(routes: Routes, question: str, stop: threading.Event | None) -> Answer:
    """The model works alone, with no local planner beside it."""
    from agent.flow.events import outcome
    from agent.flow.graph import run
    from agent.flow.routes import Itinerary
    from agent.flow.state import Context, Request

    session = routes.resources.graph.session(_TODAY, routes.resources.settings.time_limit, stop)
    request = Request(message=question, history=(), picks=(), previous=None)
    return outcome(run(request, Context(routes, Itinerary(("model",)), session, _TODAY, stop))).answer


def _outcome(answer: Answer, expected: list[str] | None) -> Literal["right", "wrong", "declined"]:
    """`expected` is None where the data cannot say."""
    if sorted(answer.answers) == (expected or []):
        return "right"
    return "wrong" if answer.answers or answer.status == "no_facts" else "declined"


def _passes(marks: list[Marked]) -> bool:
    outcomes = [marked.outcome for marked in marks]
    return outcomes.count("wrong") <= MOST_WRONG and len(outcomes) - outcomes.count("right") <= MOST_MISSED
