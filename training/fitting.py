"""What the trainers of the project's own small networks share: settings, a seeded loop, checkpoints."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from indices.errors import InputError
from indices.progress import Progress
from indices.storage.arrays import Array
from training.recipe import chosen_device, read_toml

if TYPE_CHECKING:
    import torch

Tuning = TypeVar("Tuning", bound="Knobs")
Figures = dict[str, Any]

_STEPS_A_CHECKPOINT = 250
_BATCHES_SORTED = 20
_LARGE = 10_000_000


class Knobs(BaseModel, frozen=True, extra="forbid"):
    device: str = "cpu"
    seed: int = 0

    @property
    def bf16(self) -> bool:
        """Whether the device multiplies 16-bit numbers faster."""
        import torch

        if self.device == "cuda":
            return bool(torch.cuda.is_bf16_supported())
        capabilities = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
        return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


class Schedule(BaseModel, frozen=True, extra="forbid"):
    """Training ends after so many examples or so many epochs, whichever comes first."""

    examples: int = Field(ge=1)
    epochs: int = Field(ge=1)
    batch_size: int = Field(ge=1)
    learning_rate: float = Field(gt=0)


def load_knobs(kind: type[Tuning], config: Path | None, device: str, **flags: Any) -> Tuning:
    """The defaults, under a TOML file, under the flags that are not None."""
    if find_spec("torch") is None:
        raise InputError("This trainer needs torch. Install the extra: pip install '.[train]'")
    given = (read_toml(config) if config else {}) | {k: v for k, v in flags.items() if v is not None}
    for name, field in kind.model_fields.items():
        if isinstance(field.default, Schedule) and isinstance(given.get(name), dict):
            given[name] = field.default.model_dump() | given[name]
    try:
        return kind.model_validate(given | {"device": chosen_device(device)})
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"Bad setting {'.'.join(map(str, problem['loc']))}: {problem['msg']}.") from None


class Checkpoint:
    """The state of some modules and optimizers, with the metrics so far, also written out as text."""

    def __init__(self, file: Path, **stateful: Any) -> None:
        import torch

        self._file, self._stateful = file, stateful
        self.history: list[Figures] = []
        if file.is_file():
            saved = torch.load(file, map_location="cpu", weights_only=True)
            self.history = saved["history"]
            for name, one in stateful.items():
                one.load_state_dict(saved[name])

    def save(self, metrics: Figures) -> None:
        import torch

        self.history.append(metrics)
        states = {name: one.state_dict() for name, one in self._stateful.items()}
        torch.save(states | {"history": self.history}, draft := self._file.with_suffix(".draft"))
        draft.replace(self._file)
        self._file.with_suffix(".jsonl").write_text("".join(f"{json.dumps(one)}\n" for one in self.history))


def batches(lengths: Sequence[int], size: int, seed: int) -> Iterator[Array]:
    """Without end. Examples of like length go together, so that little is padding."""
    rng, keys = np.random.default_rng(seed), np.asarray(lengths)
    while True:
        order, found = rng.permutation(len(keys)), []
        for first in range(0, len(order), size * _BATCHES_SORTED):
            some = order[first : first + size * _BATCHES_SORTED]
            found += np.array_split(some[keys[some].argsort(kind="stable")], math.ceil(len(some) / size))
        yield from (found[at] for at in rng.permutation(len(found)))


def fit(
    name: str,
    network: torch.nn.Module,
    loss: Callable[[Array], torch.Tensor],
    lengths: Sequence[int],
    schedule: Schedule,
    knobs: Knobs,
    folder: Path,
    progress: Progress,
) -> Figures:
    """AdamW with a warm-up and a linear decay. A stopped run goes on from its last checkpoint."""
    import torch

    steps = math.ceil(min(schedule.examples, schedule.epochs * len(lengths)) / schedule.batch_size)
    tuned = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(tuned, schedule.learning_rate, fused=True)
    checkpoint = Checkpoint(folder / f"{name.lower().replace(' ', '-')}.pt", network=network, adam=optimizer)
    done, losses = checkpoint.history[-1]["step"] if checkpoint.history else 0, []
    # On a CPU, 16 bits only pay for large matrices.
    bf16 = knobs.bf16 and (knobs.device == "cuda" or sum(one.numel() for one in tuned) > _LARGE)
    network.train()
    for step, batch in zip(range(steps), batches(lengths, schedule.batch_size, knobs.seed), strict=False):
        if step < done:
            continue
        torch.manual_seed(knobs.seed * 1_000_003 + step)
        rate = min((step + 1) / (0.05 * steps + 1), (steps - step) / steps)
        optimizer.param_groups[0]["lr"] = schedule.learning_rate * rate
        with torch.autocast(knobs.device, torch.bfloat16, enabled=bf16):
            value = loss(batch)
        optimizer.zero_grad()
        value.backward()
        torch.nn.utils.clip_grad_norm_(tuned, 1.0, foreach=True)
        optimizer.step()
        losses.append(value.item())
        progress(name, step + 1, steps)
        if step == 0 or (step + 1) % _STEPS_A_CHECKPOINT == 0 or step + 1 == steps:
            checkpoint.save({"step": step + 1, "loss": round(float(np.mean(losses[-50:])), 4)})
    network.eval()
    first, last = checkpoint.history[0], checkpoint.history[-1]
    return {"steps": steps, "loss_at_first": first["loss"], "loss_at_last": last["loss"]}


def logistic(signals: Array, truths: Array) -> Array:
    """The weights of a logistic regression, held towards zero in case there are few examples."""
    from scipy.optimize import minimize
    from scipy.special import expit

    signals, truths = signals.astype(np.float64), truths.astype(np.float64)

    def objective(weights: Array) -> tuple[float, Array]:
        logits = signals @ weights
        cost = (np.logaddexp(0, logits) - truths * logits).sum() + 0.05 * weights @ weights
        return cost, signals.T @ (expit(logits) - truths) + 0.1 * weights

    return np.asarray(
        minimize(objective, np.zeros(signals.shape[1]), jac=True, method="L-BFGS-B").x, np.float32
    )
