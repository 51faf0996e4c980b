"""From an endpoint to an index of its names and profile."""

from __future__ import annotations

from pathlib import Path

from indices.building import Made, write_index
from indices.encoder import Encoder
from indices.errors import InputError
from indices.index import Index
from indices.options import BuildOptions
from indices.progress import Progress
from indices.rdf.outline import outline
from indices.reading.times import zone_named
from retriever.graph import TimeLimitError
from retriever.remote.endpoint import Endpoint
from retriever.remote.errors import EndpointError
from retriever.remote.sampling import Sampler
from retriever.sparql.engine import Limits, Row

_SAMPLE = 500_000
_QUERY_SECONDS = 3600
_FIRST_QUERY_SECONDS = 60
_ALL_ROWS = 2**31 - 2


def index_endpoint(
    url: str,
    out: Path,
    options: BuildOptions,
    sample: int | None = None,
    progress: Progress | None = None,
    limits: Limits | None = None,
    force: bool = False,
) -> Index:
    """About `sample` triples are read beside the names, and none is stored."""
    if sample is not None and sample < 1:
        raise InputError(f"--sample must be 1 or more, not {sample}.")
    zone_named(options.timezone)
    report = progress or (lambda stage, done, total: None)
    endpoint = Endpoint(url, limits=limits)

    def select(query: str) -> tuple[Row, ...]:
        try:
            return endpoint.solve(query, _QUERY_SECONDS, _ALL_ROWS).rows
        except TimeLimitError as error:
            raise TimeLimitError(
                f"{error} To be indexed, an endpoint must be able to count its triples and list all its "
                "labels. Index a dump of the part that you need instead."
            ) from None

    def make(encoder: Encoder, _: object) -> Made:
        _check(endpoint, url)
        survey = Sampler(url, select, options, report).survey(sample or _SAMPLE)
        return Made(*outline(survey, url, endpoint.rows_seen, options, encoder, report))

    return write_index(out, options, make, report, force)


def _check(endpoint: Endpoint, url: str) -> None:
    try:
        has_triples = endpoint.solve("ASK { ?s ?p ?o }", _FIRST_QUERY_SECONDS).truth
    except EndpointError as error:
        raise InputError(str(error)) from None
    if not has_triples:
        raise InputError(
            f"The default graph of {url} is empty. If its triples are in a named graph, "
            "add ?default-graph-uri=IRI to the URL."
        )
