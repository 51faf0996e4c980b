"""`tkgqa serve`, which is also `python -m agent.serve`, and `tkgqa mcp`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from agent.terminal import options

Directories = Annotated[
    list[str] | None,
    Argument(metavar="[DIR]...", help="Index folders, each as DIR or NAME=DIR. With none, the demo graph."),
]


def _option(flag: str, metavar: str | None, text: str) -> Any:
    return Option(flag, metavar=metavar, help=text, rich_help_panel="Server")


@options.with_settings()
def serve(
    directories: Directories = None,
    library: Annotated[
        Path | None, _option("--library", "FOLDER", "Serve the indexes there, and let callers make more.")
    ] = None,
    host: Annotated[str | None, _option("--host", "HOST", "Where to listen; 127.0.0.1 by default.")] = None,
    port: Annotated[int | None, _option("--port", "PORT", "8000 by default; 0 takes a free one.")] = None,
    workers: Annotated[int | None, _option("--workers", "N", "Processes; 1 by default.")] = None,
    conversations: Annotated[
        str | None, _option("--conversations", "WHERE", "A SQLite file or a postgresql:// URL for threads.")
    ] = None,
    allow_hosts: Annotated[
        list[str] | None, _option("--allow-host", "NAME", "A further name of this server. Repeatable.")
    ] = None,
    allow_origins: Annotated[
        list[str] | None,
        _option("--allow-origin", "ORIGIN", "A site that may call from a browser. Repeatable."),
    ] = None,
    allow_no_key: Annotated[
        bool, _option("--allow-no-key", None, "Listen beyond loopback although TKGQA_API_KEY is not set.")
    ] = False,
    watch: Annotated[bool, _option("--watch", None, "Sync each index when its files change.")] = False,
    *,
    settings: options.Given,
) -> None:
    """Serve a web page, an OpenAI-compatible endpoint and MCP over HTTP."""
    from agent.serve.launch import serve_http
    from agent.serve.settings import ServerSettings
    from agent.settings import Settings

    server = ServerSettings.load(
        library=library,
        host=host,
        port=port,
        workers=workers,
        conversations=conversations,
        allow_hosts=allow_hosts or None,
        allow_origins=allow_origins or None,
        allow_no_key=allow_no_key or None,
        watch=watch or None,
    )
    serve_http(directories or [], Settings.load(**settings), server)


@options.with_settings()
def mcp(
    directories: Directories = None,
    *,
    settings: options.Given,
) -> None:
    """Serve the MCP tools over standard input and output."""
    from agent.serve.tools import serve_stdio
    from agent.settings import Settings

    serve_stdio(directories or [], Settings.load(**settings))
