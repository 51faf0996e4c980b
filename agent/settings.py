"""What can be configured. Each field is also read from a `TKGQA_<NAME>` environment variable."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from agent.as_of import read_as_of
from indices.errors import InputError

ROUTES = ("plan", "sparql", "read", "predict")
WriterName = Literal["uniq-gen", "llm4qa", "chat-sparql", "chat-form"]


def read_routes(routes: str | Iterable[str]) -> tuple[str, ...]:
    """From a list or comma-separated text. Raises ValueError."""
    named = (routes if isinstance(routes, str) else ",".join(routes)).lower().replace(",", " ").split()
    missing = [route for route in named if route not in ROUTES]
    if missing or not named:
        cause = f"this version has no route {missing[0]!r}" if missing else "no route is named"
        raise ValueError(f"{cause}; the routes are: {', '.join(ROUTES)}")
    return tuple(dict.fromkeys(named))


class FromEnvironment(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TKGQA_", env_ignore_empty=True, frozen=True)

    @classmethod
    def load(cls, **given: Any) -> Self:
        """The environment's settings, overridden by those given that are not None."""
        if key := next((name for name in given if name.endswith("api_key")), None):
            raise InputError(f"That key is read only from TKGQA_{key.upper()}.")
        if unknown := sorted(given.keys() - cls.model_fields.keys()):
            raise InputError(f"There is no setting {unknown[0]}. There are: {', '.join(cls.model_fields)}.")
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            name, cause = str(problem["loc"][0]), problem["msg"].removeprefix("Value error, ")
            raise InputError(f"Bad setting {name} (TKGQA_{name.upper()}): {cause}") from None


class Settings(FromEnvironment):
    routes: Annotated[tuple[str, ...] | None, NoDecode] = None
    """None is all that can run, but for `predict`. One that is named and cannot run is an error."""
    as_of: str | None = None
    """The date that "now" means. None is the day on which the question is asked."""
    known_at: str | None = None
    """A version or a time, at which the index is taken as it was then. None is the latest."""
    threshold: float | None = Field(None, ge=0, le=1)
    """The confidence below which a question is not understood. None is the planner's own."""
    aliases: Path | None = None
    encoder: str | None = None
    """Where the index's encoder is now, if it is not where it was when the index was built."""
    home: Path = Path("~/.tkgqa")
    """The folder of saved conversations and of the demo's index."""

    max_question_length: int = Field(2000, ge=1)
    max_history: int = Field(20, ge=1)
    max_plan_length: int = Field(100_000, ge=1)
    max_plan_depth: int = Field(32, ge=1, le=200)
    max_query_length: int = Field(1_000_000, ge=1)
    max_query_memory: int = Field(2048, ge=64)
    """In MB, for each process that runs SPARQL or SQL."""
    max_rows: int = Field(10_000, ge=1)
    time_limit: float = Field(10.0, gt=0)
    max_evidence: int = Field(50, ge=1)
    max_names: int = Field(50, ge=1)

    llm_url: str | None = None
    llm_model: str | None = None
    planner_model: str | None = None
    reasoner_model: str | None = None
    sparql_model: str | None = None
    sparql_writer: WriterName | None = None
    """Who writes for the sparql route. None is each attached model, and then the server's."""
    llm_api_key: SecretStr | None = None
    llm_timeout: float = Field(60.0, gt=0)
    llm_retries: int = Field(3, ge=0)
    llm_concurrency: int = Field(4, ge=1)
    llm_trust: bool = False
    """Whether the model may lead without a check of its fitness."""
    max_model_steps: int = Field(8, ge=1, le=100)
    max_model_tokens: int = Field(150_000, ge=1)
    """Those sent and received for one question."""
    model_time_limit: float = Field(300.0, gt=0)
    """After so many seconds on one question, the model gets no further step."""
    llm_max_tokens: int = Field(8192, ge=16)
    """The most room that a reply is given after it was cut off."""
    max_reply_size: float = Field(8, gt=0)
    """In MB, for one response of the model server."""

    top_k: int = Field(15, ge=1, le=1000)
    """The groups of facts that are retrieved for each sub-question."""
    prompt_tokens: int = Field(4096, ge=512, le=200_000)
    reply_tokens: int = Field(512, ge=16)
    decomposer: Literal["local", "model"] = "local"

    max_predictions: int = Field(50, ge=1)
    predictor: Literal["soft", "aqua", "both"] | None = None
    """None is the one that validated best."""

    @property
    def chats(self) -> Path:
        return self.home / "chats.sqlite"

    @property
    def work(self) -> Path:
        """Where unfinished embedding and training are kept, unless another folder is given."""
        return self.home.expanduser() / "work"

    def need_model(self) -> None:
        if self.llm_url is None:
            raise InputError("The read route needs a model server. Give --llm-url or TKGQA_LLM_URL.")

    @field_validator("routes", mode="before")
    @classmethod
    def _read_routes(cls, routes: str | Iterable[str] | None) -> tuple[str, ...] | None:
        return None if routes is None else read_routes(routes)

    @field_validator("as_of", mode="before")
    @classmethod
    def _check_date(cls, date: Any) -> str | None:
        return None if date is None else str(read_as_of(date))

    @field_validator("known_at", mode="before")
    @classmethod
    def _as_text(cls, known_at: Any) -> str | None:
        return None if known_at is None else str(known_at) or None

    @field_validator("aliases", "home")
    @classmethod
    def _expand_home(cls, path: Path | None) -> Path | None:
        return path and path.expanduser()

    @field_validator("llm_url")
    @classmethod
    def _check_url(cls, url: str | None) -> str | None:
        if url is not None and not (urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname):
            raise ValueError("give the server's base URL, such as http://127.0.0.1:8000/v1")
        return url
