"""Settings of the interpreter, for a process that is the agent's own."""

import gc
import os


def tune_process() -> None:
    # Spinning OpenMP threads are many times slower when the cores are shared.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Imports and the planner's search make many small objects and few cycles.
    gc.set_threshold(50_000)
