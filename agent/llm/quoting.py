"""How text from a graph or a user enters a prompt: as a JSON string of bounded length."""

from __future__ import annotations

import json
import re

from retriever.plan.syntax import quote

Message = dict[str, str]

NAME_LENGTH = 80

# A server's tokenizer would turn `<|im_end|>`, `</s>` or `[INST]` into the tokens that end a turn.
_TURN_MARK = re.compile(r"<(?=[|｜/]|s>|\w+_of_\w+>)|\[(?=/?[A-Z_]{4,}\])")


def defused(text: str) -> str:
    """The text with a JSON escape at the start of each chat-template marker."""
    return _TURN_MARK.sub(lambda mark: f"\\u{ord(mark[0]):04x}", text)


def as_data(text: str) -> str:
    return defused(quote(text))


def shortened(text: str, length: int) -> str:
    """The text, or as much as takes `length` characters once quoted, and an ellipsis."""
    kept = text[:length]
    while (excess := len(as_data(kept)) - 2 - length) > 0:
        kept = kept[: -max(1, excess // 12)]
    return text if kept == text else f"{kept}…"


def as_json(value: object, length: int = NAME_LENGTH, items: int = 1000) -> str:
    """On one line, with each text cut at `length` characters and each list after `items`."""

    def cut(part: object) -> object:
        if isinstance(part, dict):
            return {shortened(key, NAME_LENGTH): cut(own) for key, own in part.items()}
        if isinstance(part, list | tuple):
            return [*map(cut, part[:items]), *[f"and {len(part) - items} more"] * (len(part) > items)]
        return shortened(part, length) if isinstance(part, str) else part

    return defused(json.dumps(cut(value), ensure_ascii=False))


class Spellings:
    """The names shown in one prompt. A long one is cut and numbered, and can be restored from that."""

    def __init__(self) -> None:
        self._full: dict[str, str] = {}
        self._shown: dict[str, str] = {}

    def show(self, name: str) -> str:
        if name not in self._shown:
            short = shortened(name, NAME_LENGTH)
            if short != name:
                short += str(len(self._full) + 1)
                self._full[short] = name
            self._shown[name] = as_data(short)
        return self._shown[name]

    def restore(self, shown: str) -> str:
        return self._full.get(shown, shown)


def quoted_name(name: str) -> str:
    return as_data(shortened(name, NAME_LENGTH))
