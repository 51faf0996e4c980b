"""What can be configured of the server. Each field is also read from a `TKGQA_<NAME>` variable."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated

from pydantic import Field, SecretStr, field_validator
from pydantic_settings import NoDecode

from agent.settings import FromEnvironment

ANY = "*"

_HOST = r"(?:[\w.-]+|\[[0-9a-f:.]+\])"
_HOST_AND_PORT = re.compile(rf"({_HOST})(?::\d+)?")
_ORIGIN = re.compile(rf"[a-z][a-z0-9+.-]*://{_HOST}(?::\d+)?")
_DEFAULT_PORT = re.compile(r"^(?:(http://.*):80|(https://.*):443)$")


def host_name(authority: str) -> str:
    """`Example.org:80` gives `example.org`, and `[::1]` gives `::1`. Empty if it is malformed."""
    match = _HOST_AND_PORT.fullmatch(authority.lower())
    return match[1].strip("[]").removesuffix(".") if match else ""


class ServerSettings(FromEnvironment):
    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(8000, ge=0, le=65535)
    workers: int = Field(1, ge=1, le=256)
    conversations: SecretStr | None = None
    """A SQLite file or a PostgreSQL URL. None is the file that `tkgqa chat` uses."""

    library: Path | None = None
    """A folder of indexes, in which callers may make and change them."""
    watch: bool = False
    """Whether each index is synced when its files change."""

    api_key: SecretStr | None = None
    allow_no_key: bool = False
    allow_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    allow_origins: Annotated[tuple[str, ...], NoDecode] = ()

    max_request_bytes: int = Field(4 * 2**20, ge=1)
    max_upload_bytes: int = Field(2**30, ge=1)
    max_pending: int = Field(128, ge=1)
    """The questions that one worker has running or waiting."""
    threads: int = Field(4, ge=1)
    """The questions that one worker runs at once, apart from those that wait for a model."""
    shutdown_wait: int = Field(30, ge=1)
    reload_wait: float = Field(5.0, ge=0, allow_inf_nan=False)
    """The seconds for which requests wait for an index's new version, from when it is noticed."""

    @field_validator("allow_hosts", "allow_origins", mode="before")
    @classmethod
    def _split(cls, given: str | list[str]) -> list[str]:
        return (given if isinstance(given, str) else ",".join(given)).lower().replace(",", " ").split()

    @field_validator("allow_hosts")
    @classmethod
    def _check_hosts(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        names = tuple(host if host == ANY else host_name(host) for host in hosts)
        if not all(names):
            raise ValueError("give a host name, such as graphs.example.org, or *")
        return names

    @field_validator("allow_origins")
    @classmethod
    def _check_origins(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        """Spells each as a browser sends it."""
        origins = tuple(_DEFAULT_PORT.sub(r"\1\2", origin.removesuffix("/")) for origin in origins)
        if not all(origin == ANY or _ORIGIN.fullmatch(origin) for origin in origins):
            raise ValueError("give a scheme and host, such as https://chat.example.org, or *")
        return origins

    @field_validator("api_key")
    @classmethod
    def _check_key(cls, key: SecretStr | None) -> SecretStr | None:
        if key is None:
            return None
        text = key.get_secret_value().strip()
        if not (text and text.isascii() and text.isprintable()):
            raise ValueError("the key must be printable ASCII, to go in an HTTP header")
        return SecretStr(text)
