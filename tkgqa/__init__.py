"""Exact, cited answers to English questions over temporal knowledge graphs.

>>> agent = tkgqa.index("facts.csv", "my-index")  # doctest: +SKIP
>>> agent.ask("Who was mayor in 2010?").answers  # doctest: +SKIP
"""

from typing import TYPE_CHECKING

__all__ = ["Agent", "Answer", "InputError", "check_model", "index", "open"]

if TYPE_CHECKING:
    from tkgqa._api import Agent, Answer, InputError, check_model, index, open
else:
    # Loaded on first use, so that `tkgqa --help` does not wait for numpy and the rest.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'tkgqa' has no attribute {name!r}")
        from tkgqa import _api

        return getattr(_api, name)

    def __dir__():
        return __all__
