"""What can be configured. Each field is also read from a `TKGQA_<NAME>` environment variable."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from agent.as_of import read_as_of
from indices.errors import InputError

ROUTES = ("plan",)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TKGQA_", env_ignore_empty=True, frozen=True)

    routes: Annotated[tuple[str, ...], NoDecode] = ROUTES
    as_of: str | None = None
    """The date that "now" means. None is the day on which the question is asked."""
    threshold: float | None = Field(None, ge=0, le=1)
    """The confidence below which a question is not understood. None is the planner's own."""
    aliases: Path | None = None
    encoder: str | None = None
    """Where the index's encoder is now, if it is not where it was when the index was built."""
    home: Path = Path("~/.tkgqa")
    """The folder of saved conversations and of the demo's index."""

    max_question_length: int = Field(2000, ge=1)
    max_history: int = Field(20, ge=1)
    max_plan_depth: int = Field(32, ge=1, le=200)
    time_limit: float = Field(10.0, gt=0)
    max_evidence: int = Field(50, ge=1)
    max_names: int = Field(50, ge=1)

    llm_url: str | None = None
    llm_model: str | None = None
    planner_model: str | None = None
    llm_api_key: SecretStr | None = None
    llm_timeout: float = Field(60.0, gt=0)
    llm_retries: int = Field(3, ge=0)
    llm_concurrency: int = Field(4, ge=1)

    @classmethod
    def load(cls, **given: Any) -> Settings:
        """The environment's settings, overridden by those given that are not None."""
        if "llm_api_key" in given:
            raise InputError("The model server's key is read only from TKGQA_LLM_API_KEY.")
        if unknown := sorted(given.keys() - cls.model_fields.keys()):
            raise InputError(f"There is no setting {unknown[0]}. There are: {', '.join(cls.model_fields)}.")
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            name, cause = str(problem["loc"][0]), problem["msg"].removeprefix("Value error, ")
            raise InputError(f"Bad setting {name} (TKGQA_{name.upper()}): {cause}") from None

    @field_validator("routes", mode="before")
    @classmethod
    def _split_routes(cls, routes: object) -> object:
        return routes.lower().replace(",", " ").split() if isinstance(routes, str) else routes

    @field_validator("routes")
    @classmethod
    def _check_routes(cls, routes: tuple[str, ...]) -> tuple[str, ...]:
        missing = [route for route in routes if route not in ROUTES]
        if missing or not routes:
            cause = f"this version has no route {missing[0]!r}" if missing else "no route is named"
            raise ValueError(f"{cause}; the routes are: {', '.join(ROUTES)}")
        return tuple(dict.fromkeys(routes))

    @field_validator("as_of", mode="before")
    @classmethod
    def _check_date(cls, date: Any) -> str | None:
        return None if date is None else str(read_as_of(date))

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
