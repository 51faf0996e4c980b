"""RDF files as triples. Nothing that a file refers to is fetched."""

from __future__ import annotations

import gzip
import hashlib
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.parsers import expat

import pyoxigraph as ox

from indices.errors import InputError
from indices.progress import Progress
from indices.rdf.blanks import same_blanks
from indices.rdf.iris import STRING, TK
from indices.rdf.statements import is_exported
from indices.rdf.triples import Literal, Node, Place, Triple, Triples
from indices.reading.limits import check_nesting
from indices.reading.lines import RDF_FORMATS, read_text, suffix_of

_BASE = f"{TK}base/"
_POSITION = re.compile(r"^Parser error .*?: ")
_DECLARED_ENCODING = re.compile(r"""\A(<\?xml[^>]*?)\s+encoding\s*=\s*["'][^"']*["']""")


class _Lines(io.RawIOBase):
    """Hands the parser one line at a time, so that `line` is where it stands."""

    def __init__(self, text: str) -> None:
        self._bytes = io.BytesIO(text.encode())
        self._ended = True
        self.line = 0

    def read(self, size: int = -1) -> bytes:
        piece = self._bytes.readline(size)
        self.line += self._ended and bool(piece)
        self._ended = piece.endswith(b"\n")
        return piece


def node_of(term: Any, blanks: dict[str, str] | None, first: int = 1) -> Node:
    """`blanks` holds the number of each blank node met so far. Without it, the parser's labels are kept."""
    if isinstance(term, ox.NamedNode):
        return term.value
    if isinstance(term, ox.BlankNode):
        return str(term) if blanks is None else blanks.setdefault(term.value, f"_:b{first + len(blanks)}")
    if isinstance(term, ox.Literal):
        datatype = "" if term.language or term.datatype.value == STRING else term.datatype.value
        return Literal(term.value.replace("\0", "\ufffd"), datatype, term.language or "")
    subject, object_ = node_of(term.subject, blanks, first), node_of(term.object, blanks, first)
    return Triple(str(subject), term.predicate.value, object_)


def term_of(node: Node) -> Any:
    if isinstance(node, str):
        return ox.BlankNode(node[2:]) if node.startswith("_:") else ox.NamedNode(node)
    if isinstance(node, Triple):
        return ox.Triple(*map(term_of, node))
    if node.language:
        return ox.Literal(node.value, language=node.language)
    return ox.Literal(node.value, datatype=ox.NamedNode(node.datatype or STRING))


def read_triples(
    files: Sequence[Path],
    sources: Sequence[str],
    encoding: str,
    progress: Progress,
    numbered: Mapping[str, tuple[int, int]],
    earlier: bytes = b"",
) -> tuple[Triples, bytes]:
    """All graphs of all files as one, and their own quads as gzipped N-Quads.

    `numbered` is the `blanks` of the index that they are to change, and `earlier` are its quads.
    """
    triples, kept = Triples(list(sources), blanks=dict(numbered)), io.BytesIO()
    old = _with_blanks(ox.parse(gzip.decompress(earlier), ox.RdfFormat.N_QUADS)) if numbered else []
    # The blank nodes of a file that is as it was are its own.
    ranges = (numbered.get(_digest_of(read_text(file, encoding)), (0, 0)) for file in (files if old else ()))
    taken = {f"_:b{number}" for own in ranges for number in range(*own)}

    def quads() -> Iterator[ox.Quad]:
        for number, file in enumerate(files):
            progress("Reading", number, len(files))
            text = read_text(file, encoding).removeprefix("\ufeff")
            count, blanks, digest = 0, dict[str, str](), _digest_of(text)
            unused = max((end for _, end in triples.blanks.values()), default=1)
            first = triples.blanks.get(digest, (unused, 0))[0]
            parsed: Iterable[tuple[ox.Quad, int]] = _parse(file, text, triples.prefixes)
            if old and digest not in triples.blanks:
                parsed = list(parsed)
                same = same_blanks(_with_blanks(quad for quad, _ in parsed), old, taken)
                blanks = {label.removeprefix("_:"): known for label, known in same.items()}
                taken.update(same.values())
                # Such a file's numbers are not just those of its range, so it is not known by its digest.
                digest = f"from {first}" if same else digest
            known = len(blanks)
            for quad, line in parsed:
                triple = node_of(quad.triple, blanks, first)
                assert isinstance(triple, Triple)
                triples.places.setdefault(triple, Place(number, line))
                count += 1
                # An export writes these anew from the facts.
                if not is_exported(triple):
                    graph = quad.graph_name
                    named = (
                        None if isinstance(graph, ox.DefaultGraph) else term_of(node_of(graph, blanks, first))
                    )
                    subject, predicate, object_ = map(term_of, triple)
                    yield ox.Quad(subject, predicate, object_, named)
            triples.blanks |= {digest: (first, first + len(blanks))} if len(blanks) > known else {}
            if not count:
                hint = " JSON-LD needs an @context that maps its keys." * ("json" in suffix_of(file))
                raise InputError(f"{file} holds no triples.{hint}")

    with gzip.GzipFile(fileobj=kept, mode="wb", compresslevel=1, mtime=0) as packed:
        ox.serialize(quads(), packed, ox.RdfFormat.N_QUADS)  # type: ignore[arg-type]
    return triples, kept.getvalue()


def _digest_of(text: str) -> str:
    return hashlib.sha256(text.removeprefix("\ufeff").encode()).hexdigest()[:16]


def _with_blanks(quads: Iterable[ox.Quad]) -> list[Triple]:
    """The triples that have a blank node at either end, and that an index keeps."""
    own = (quad for quad in quads if ox.BlankNode in (type(quad.subject), type(quad.object)))
    triples = (node_of(quad.triple, None) for quad in own)
    return [triple for triple in triples if isinstance(triple, Triple) and not is_exported(triple)]


def _parse(file: Path, text: str, prefixes: dict[str, str]) -> Iterator[tuple[ox.Quad, int]]:
    name = RDF_FORMATS[suffix_of(file)]
    if name == "RDF/XML" and not text.lstrip().startswith(("<?", "<!", "<rdf", "<RDF")):
        name = "Turtle" if suffix_of(file) == ".owl" else name
    if name == "RDF/XML":
        text = _DECLARED_ENCODING.sub(r"\1", text)
        _check_xml(file, text)
    if name == "JSON-LD":
        check_nesting(file, text)
    lines = _Lines(text)
    syntax = getattr(ox.RdfFormat, re.sub("[-/]", "_", name.upper()))
    parser = ox.parse(lines, syntax, base_iri=_BASE, rename_blank_nodes=True)  # type: ignore[arg-type]
    try:
        for quad in parser:
            # JSON-LD gives an object's triples only once it has read past the whole object.
            yield quad, 0 if name == "JSON-LD" else lines.line
    except SyntaxError as error:
        cause = _POSITION.sub("", error.msg)
        if "LoadDocumentCallback" in cause:
            cause = "it names a remote @context, and nothing is fetched. Put the context in the file"
        raise InputError(f"{file}:{error.lineno or lines.line}: not valid {name}: {cause[:300]}") from None
    except MemoryError as error:
        if "buffer maximal size" not in str(error):
            raise
        raise InputError(
            f"{file}:{lines.line}: a literal or IRI is past the parser's limit of 16 MB."
        ) from None
    prefixes.update(parser.prefixes | prefixes)


def _check_xml(file: Path, text: str) -> None:
    """The RDF/XML parser accepts a file that is cut short."""
    try:
        expat.ParserCreate().Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(
            f"{file}:{error.lineno}: not valid RDF/XML: {expat.ErrorString(error.code)}"
        ) from None
