"""One query in the SPARQL protocol: sent again while the endpoint is busy, and explained when it fails."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from urllib.parse import urlsplit

import httpx2

from indices.errors import InputError
from retriever.graph import TimeLimitError
from retriever.remote.errors import EndpointError
from retriever.remote.transport import BrokenReplyError, Reply, post
from retriever.sparql.engine import Deadline, QueryError

_AUTHORIZATION, _CONTACT = "TKGQA_ENDPOINT_AUTHORIZATION", "TKGQA_ENDPOINT_CONTACT"
_BUSY = (429, 502, 503)
_RETRIES = 4
_FIRST_WAIT_SECONDS = 0.25
_TIMED_OUT = re.compile(r"timed? ?out|execution time|was cancelled", re.IGNORECASE)
_ABOUT_THE_AGENT = re.compile(rb"user[- _]?agent|robot policy", re.IGNORECASE)
_RESULT_BEGINS = re.compile(rb'\s*\{\s*"(head|results)"')
_SEARCHED_BYTES = 100_000
_BROKE_OFF = "broke off in mid-reply, as a server does at its own time limit"


def check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and httpx2.URL(url).host and parts.port != 0
    except (ValueError, httpx2.InvalidURL):
        is_valid = False
    if not is_valid:
        raise InputError("Give the endpoint's URL, such as http://127.0.0.1:7878/query.")
    if "@" in parts.netloc:
        raise InputError(f"The endpoint's URL is stored in the index. Put credentials in {_AUTHORIZATION}.")


class Client:
    def __init__(self, url: str, most_mb: int) -> None:
        check_url(url)
        self.url, self._most_mb = url, most_mb
        contact = _header(_CONTACT, "an email address or a URL")
        comment = " ({})".format(re.sub(r"[()\\]", r"\\\g<0>", contact)) if contact else ""
        self._headers = {
            "Accept": "application/sparql-results+json",
            "User-Agent": f"tkgqa/{version('tkgqa')}{comment}",
        }
        if key := _header(_AUTHORIZATION, "`Bearer TOKEN`"):
            self._headers["Authorization"] = key

    def send(self, query: str, deadline: Deadline) -> Reply:
        """A reply that holds the query's result."""
        for attempt in range(_RETRIES + 1):
            wait = _FIRST_WAIT_SECONDS * 2**attempt
            try:
                reply = post(self.url, {"query": query}, self._headers, self._most_mb, deadline)
            except BrokenReplyError as error:
                if self._has_timed_out(error.body):
                    raise self.unreadable(error.body) from None
                fault = _BROKE_OFF
            except httpx2.RequestError as error:
                fault = f"gave no whole reply ({str(error).rstrip('.') or type(error).__name__})"
            else:
                if not self._is_busy(reply):
                    return reply
                wait = max(wait, _retry_after(reply))
                fault = f"is busy (HTTP {reply.status}); try again in {wait:,.0f} s"
            if attempt == _RETRIES or wait >= deadline.left():
                break
            deadline.sleep(wait)
        raise EndpointError(f"The endpoint {self.url} {fault}.")

    def unreadable(self, body: bytes) -> Exception:
        """Why a reply with the status 200 is no result. That status was sent before the query had ended."""
        endpoint = f"The endpoint {self.url}"
        if self._has_timed_out(body):
            return TimeLimitError(f"{endpoint} stopped the query at its own time limit, in mid-reply.")
        if _RESULT_BEGINS.match(body):
            return EndpointError(f"{endpoint} {_BROKE_OFF}.")
        return EndpointError(
            f"The reply of {self.url} is not a SPARQL result in JSON. Is that its URL for SPARQL queries?"
        )

    def _has_timed_out(self, body: bytes) -> bool:
        """Servers add their error to the part of the result that they have sent."""
        ending = body[-_SEARCHED_BYTES:].decode(errors="replace")
        return bool(_RESULT_BEGINS.match(body) and _TIMED_OUT.search(ending))

    def _is_busy(self, reply: Reply) -> bool:
        """Raises for a failure that another try would not mend."""
        status, endpoint = reply.status, f"The endpoint {self.url}"
        # Virtuoso answers a query that it had to stop with the rows found so far.
        if status == 206 or reply.headers.get("x-sql-state") == "S1TAT":
            raise TimeLimitError(
                f"{endpoint} stopped the query at its own time limit, with a partial result."
            )
        if status == 200:
            return False
        said = " ".join(reply.body[:300].decode(errors="replace").partition("SPARQL query:")[0].split())
        if status in (408, 504) or (status >= 429 and _TIMED_OUT.search(said)):
            raise TimeLimitError(f"{endpoint} stopped the query at its own time limit.")
        if status in (403, 429) and _ABOUT_THE_AGENT.search(reply.body[:_SEARCHED_BYTES]):
            raise EndpointError(
                f"{endpoint} refuses the User-Agent {self._headers['User-Agent']!r} (HTTP {status}). "
                f"Set {_CONTACT} to an email address or URL at which its operator can reach you."
            )
        if status in _BUSY:
            return True
        if status in (400, 413, 422, 500):
            raise QueryError(f"{endpoint} could not run the query (HTTP {status}): {said}")
        if status in (401, 403):
            contact = f" Some servers want a contact in the User-Agent, which {_CONTACT} gives." * (
                status == 403
            )
            raise EndpointError(
                f"{endpoint} denies access (HTTP {status}). {_AUTHORIZATION} gives credentials.{contact}"
            )
        if moved := reply.headers.get("location"):
            raise EndpointError(f"{endpoint} has moved to {moved[:300]}. Index that URL instead.")
        raise EndpointError(f"{endpoint} answered HTTP {status}. Is that its URL for SPARQL queries?")


def _header(variable: str, example: str) -> str:
    text = os.environ.get(variable, "").strip()
    if not (text.isascii() and text.isprintable()):
        raise InputError(f"{variable} must be one line of ASCII, such as {example}.")
    return text


def _retry_after(reply: Reply) -> float:
    """The header holds seconds or a date."""
    text = reply.headers.get("retry-after", "").strip()
    with suppress(ValueError, OverflowError):
        return float(text) if text.isdecimal() else parsedate_to_datetime(text).timestamp() - time.time()
    return 0.0
