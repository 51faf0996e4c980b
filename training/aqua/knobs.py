"""The settings of `tkgqa train aqua`."""

from typing import Literal

from pydantic import Field, field_validator

from agent.routes.predict.queries import TYPES
from training.fitting import Knobs, Schedule


class AquaKnobs(Knobs, frozen=True):
    base_model: str = "google/flan-t5-small"
    width: int = Field(128, ge=4, multiple_of=4)
    layers: int = Field(2, ge=1)
    synthesized: int = Field(400, ge=0)
    """Questions of each type that are made from the graph."""
    kept_out: tuple[str, ...] = ()
    """Types that are neither made nor learned from."""
    without: tuple[Literal["align", "decomposition", "relations"], ...] = ()
    """Modules that the reasoner does without."""
    by_model: tuple[Literal["wording", "paraphrases", "decomposition"], ...] = ("wording", "paraphrases")
    """What the model server does, if one is given."""
    validated: int = Field(800, ge=1)
    extracted: int = Field(3000, ge=0)
    """The reasoner's questions whose relations the extractor gives. The others get their own, disturbed."""
    align: Schedule = Schedule(examples=160_000, epochs=30, batch_size=64, learning_rate=2e-3)
    extractor: Schedule = Schedule(examples=7_200, epochs=3, batch_size=24, learning_rate=8e-4)
    reasoner: Schedule = Schedule(examples=80_000, epochs=20, batch_size=64, learning_rate=2e-3)

    @field_validator("kept_out")
    @classmethod
    def _check_types(cls, types: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := set(types) - set(TYPES):
            raise ValueError(f"there is no type {min(unknown)!r}; there are {', '.join(TYPES)}")
        return types
