"""A chat completion request: the fields that matter here. All others are ignored."""

from __future__ import annotations

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from agent.serve.errors import ApiError
from agent.serve.service import Asking


class Part(BaseModel):
    """Images and other parts without text are ignored."""

    type: str = "text"
    text: str | None = None


def _parts(content: object) -> object:
    items = [] if content is None else content if isinstance(content, list) else [content]
    return [{"text": item} if isinstance(item, str) else item for item in items]


class Message(BaseModel):
    role: str
    content: Annotated[
        list[Part], BeforeValidator(_parts, json_schema_input_type=str | list[Part] | None)
    ] = []

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.content if part.text)


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ResponseFormat(BaseModel):
    type: str = "text"


class ChatRequest(Asking):
    messages: list[Message] = Field(min_length=1)
    n: int | None = Field(None, ge=1, le=128)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    response_format: ResponseFormat | None = None

    def said_by(self, *roles: str) -> list[str]:
        return [message.text for message in self.messages if message.role in roles]

    def turns(self) -> list[str]:
        """The user's messages. The last is the question."""
        if not (turns := self.said_by("user")):
            raise ApiError(400, "invalid_value", "No message has the role user.", "messages")
        return turns

    @property
    def wants_json(self) -> bool:
        return self.response_format is not None and self.response_format.type.startswith("json")
