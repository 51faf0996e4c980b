"""Opens an index for a command that asks questions."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent.terminal.output import progress_bar

if TYPE_CHECKING:
    from agent.evaluation.evaluating import EvaluatingAgent


def open_agent(directory: Path, given: dict[str, Any]) -> EvaluatingAgent:
    """Embedding takes long, so it is done here only if the read route is named."""
    from agent.evaluation.evaluating import EvaluatingAgent
    from agent.settings import Settings

    agent, settings = EvaluatingAgent.open(directory, **given), Settings.load(**given)
    if "read" in (settings.routes or ()):
        settings.need_model()
        with progress_bar() as progress:
            agent.embed(progress=progress)
    return agent
