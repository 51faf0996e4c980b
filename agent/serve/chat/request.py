"""The requests of the two chat APIs: the fields that matter here. All others are ignored."""

from __future__ import annotations

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, field_validator

from agent.serve.service import Asking, Thread

_MOST_MESSAGES = 10_000


def _text(content: object) -> str:
    """Images and other parts without text are ignored."""
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    if not all(text is None or isinstance(text, str) for text in texts):
        raise ValueError("give text, or a list of parts")
    return _without_documents("\n".join(str(text) for text in texts if text))


def _without_documents(text: str) -> str:
    """The question alone, where Open WebUI has wrapped it in a prompt about attached documents."""
    _, wrapped, rest = text.rpartition("</context>")
    question = rest.rpartition("<user_query>")[2].partition("</user_query>")[0].strip()
    return question if wrapped and question and text.lstrip().startswith("### Task") else text


class Message(BaseModel):
    role: str
    content: Annotated[
        str, BeforeValidator(_text, json_schema_input_type=str | list[dict[str, str]] | None)
    ] = ""


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ResponseFormat(BaseModel):
    type: str = "text"


class ChatRequest(Asking):
    messages: list[Message] = Field(min_length=1, max_length=_MOST_MESSAGES, fail_fast=True)
    n: int | None = Field(None, ge=1, le=128)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    response_format: ResponseFormat | None = None

    def said_by(self, *roles: str) -> list[str]:
        return [message.content for message in self.messages if message.role in roles]

    @property
    def wants_json(self) -> bool:
        return self.response_format is not None and self.response_format.type.startswith("json")


class Item(Message):
    """One without a role is no message: reasoning, a tool's call or its output."""

    role: str = ""


class TextOptions(BaseModel):
    format: ResponseFormat | None = None


def _items(given: object) -> object:
    return [{"role": "user", "content": given}] if isinstance(given, str) else given


def _id(given: object) -> object:
    return given.get("id", "") if isinstance(given, dict) else given


class ResponsesRequest(Asking):
    input: Annotated[
        list[Item],
        Field(max_length=_MOST_MESSAGES, fail_fast=True),
        BeforeValidator(_items, json_schema_input_type=str | list[Item]),
    ]
    instructions: str | None = None
    stream: bool | None = None
    text: TextOptions | None = None
    conversation: Annotated[
        Thread | None, BeforeValidator(_id, json_schema_input_type=str | dict[str, str] | None)
    ] = Field(default=None, description="The same as `thread_id`.")
    previous_response_id: str | None = Field(default=None, description="Refused: no response is stored.")

    @field_validator("input")
    @classmethod
    def _check_question(cls, items: list[Item]) -> list[Item]:
        if not any(item.role == "user" for item in items):
            raise ValueError("no message has the role user")
        return items

    @field_validator("previous_response_id")
    @classmethod
    def _refuse(cls, given: str | None) -> None:
        """If it were ignored, a follow-up would be answered as if it stood alone."""
        if given:
            raise ValueError(
                "no response is stored. Send the earlier messages as input, or name a conversation"
            )

    @property
    def wants_json(self) -> bool:
        return self.as_chat().wants_json

    def as_chat(self) -> ChatRequest:
        orders = [Message(role="developer", content=self.instructions)] if self.instructions else []
        asking = {name: getattr(self, name) for name in Asking.model_fields}
        asking["thread_id"] = self.thread_id or self.conversation
        return ChatRequest.model_construct(
            **asking,
            messages=[*orders, *(item for item in self.input if item.role)],
            response_format=self.text.format if self.text else None,
        )
