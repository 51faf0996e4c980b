"""The settings of `tkgqa train kge`."""

from pydantic import Field

from training.fitting import Knobs


class KgeKnobs(Knobs, frozen=True):
    rank: int | None = Field(None, ge=1)
    """Complex numbers in a vector. None is 256, or 128 for dated facts."""
    timed: bool = True
    """Whether dated facts get vectors of time."""
    learning_rate: float = Field(0.1, gt=0)
    batch_size: int = Field(1000, ge=1)
    together: int = Field(8, ge=1)
    """So many undated facts of one head and role go into the same batch, where they share their scores."""
    n3: float = Field(0.005, ge=0)
    smoothing: float = Field(0.01, ge=0)
    """Keeps the vectors of neighbouring periods alike."""
    most_rivals: int = Field(20_000, ge=1)
    epochs: int = Field(200, ge=1)
    patience: int = Field(8, ge=1)
    minutes: float = Field(10, gt=0)
