"""The settings of `tkgqa train shapes`."""

from typing import Literal

from pydantic import Field

from training.fitting import Knobs, Schedule


class ShapeKnobs(Knobs, frozen=True):
    model: Literal["text", "graph", "both"] = "both"
    """`both` is co-distilled. Without a graph, it is `text`."""
    tasks: tuple[Literal["shape", "answers"], ...] = Field(("shape",), min_length=1)
    """For `answers`, the text model writes logical forms and the graph model classifies nodes."""
    width: int = Field(64, ge=4)
    synthesized: int = Field(200, ge=0)
    """Questions of each shape that are made from the graph."""
    validated: int = Field(1000, ge=1)
    schedule: Schedule = Schedule(examples=24_000, epochs=12, batch_size=32, learning_rate=3e-3)
