"""The three tools by which a model ends its work. A docstring is what the model is told."""

from __future__ import annotations

from pydantic import BaseModel, Field

from agent.verification.meanings import Meaning


class _Written(BaseModel):
    query: str = Field(default="", description="A plan, SQL or SPARQL.")


class FinalAnswer(_Written):
    """End with the query whose result answers the question. It need not have been run. Or name a `result`."""

    result: int = Field(default=0, description="The number of a tool's result, in place of a query.")
    meanings: list[Meaning] = Field(
        default=[],
        description="Only for a name or a time in the question that the query words differently, or lacks.",
    )


class Reading(_Written):
    ignores: str = Field(default="", description="The words of the question that it does not honour, if any.")


class Offer(BaseModel):
    """End by asking the user, when readings that differ fit equally well, or when only near ones exist."""

    readings: list[Reading] = Field(min_length=1)


class Decline(BaseModel):
    """End by saying that the data cannot answer the question."""

    words: list[str] = Field(
        default=[], description="The words of the question that the data has nothing for."
    )


ENDINGS: dict[str, type[BaseModel]] = {
    "answer": FinalAnswer,
    "offer_choices": Offer,
    "cannot_answer": Decline,
}
