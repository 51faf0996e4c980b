"""An agent that can also score itself. The agent proper knows nothing of evaluation."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from agent.agent import Agent
from indices.progress import Progress


class EvaluatingAgent(Agent):
    def evaluate(
        self,
        questions: Path | str,
        out: Path | str | None = None,
        *,
        limit: int | None = None,
        overwrite: bool = False,
        qald: Path | str | None = None,
        progress: Progress | None = None,
        workers: int | None = None,
        ray: str | None = None,
    ) -> dict[str, Any]:
        """Answer a file of questions and give the scores. Answers that `out` already holds are kept.

        `qald` is a file for the same answers as QALD JSON. `workers` is the number of processes: by default
        one for each core if the file is long, or for each CPU of the cluster whose address is `ray`.
        """
        from agent.evaluation.run import evaluate
        from agent.evaluation.spreading import Spread

        path, spread = (
            None if out is None else Path(out),
            Spread(self._folder, workers, ray, self._routes.check_model),
        )
        return evaluate(
            self, self._resources, Path(questions), path, limit, overwrite, progress, qald, spread
        )
