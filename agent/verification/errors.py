"""Why a model's query is not given as the answer."""

from __future__ import annotations

from indices.errors import InputError


class RefusedError(InputError):
    """The message is for the model. The `cause` is for the user, who is not shown a name that it made up."""

    cause = "The model's query does not fit what the data holds."


class StatedAnswerError(RefusedError):
    cause = "The model's query states an answer instead of looking it up."


class UnfaithfulError(RefusedError):
    """The query is sound, but answers another question. It may be offered; `hint` says how it differs."""

    cause = "The model's query does not keep to the question."

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message)
        self.hint = hint


class DoubtError(RefusedError):
    """The query is probably a slip, but may be right. A model that hears this and insists is followed."""
