"""Reads the reasoner's reply."""

from __future__ import annotations

import json
import re
from typing import NamedTuple

CITATION = re.compile(r"\[(\d{1,4}(?:\s*,\s*\d{1,4})*)\]")

_ANSWER = re.compile(r"<answer>((?:(?!<answer>).)*?)</answer>", re.S | re.I)
_WELL_FORMED = re.compile(r"\s*<think>(?:(?!</?think>).)+</think>\s*<answer>[^<]*</answer>\s*", re.S)
_NOT_PROSE = re.compile(r"<think>.*?(?:</think>|\Z)|</?answer>", re.S | re.I)
_FENCE = re.compile(r"^```\w*|```$")
_LONGEST_REPLY = 50_000


class Reply(NamedTuple):
    text: str
    """What stands in `<answer>`."""
    cited: tuple[int, ...]
    """The numbers of the facts that its reasoning names."""

    @property
    def answers(self) -> list[str]:
        """The items of its JSON list. Anything else is taken for a single answer."""
        text = _FENCE.sub("", self.text).strip()
        try:
            given = json.loads(text, parse_int=str, parse_float=str)
        except (ValueError, RecursionError):
            given = text.strip("[]'\" ")
        items = given if isinstance(given, list) else [given]
        texts = (("yes" if item else "no") if isinstance(item, bool) else item for item in items)
        return list(dict.fromkeys(text.strip() for text in texts if isinstance(text, str) and text.strip()))


def read_reply(reply: str) -> Reply | None:
    """None if it holds no whole `<answer>`. Of several, the last counts. One in `<think>` is a draft."""
    thinking, _, said = reply.rpartition("</think>")
    if not (found := list(_ANSWER.finditer(said.partition("<think>")[0][:_LONGEST_REPLY]))):
        return None
    return Reply(found[-1][1].strip(), citations(thinking + said[: found[-1].start()]))


def read_prose(reply: str) -> str:
    """A summary needs no tags, since each of its sentences is checked. Its `<think>` is left out."""
    found = read_reply(reply)
    return found.text if found else _NOT_PROSE.sub("", reply)[:_LONGEST_REPLY]


def citations(text: str) -> tuple[int, ...]:
    return tuple(
        dict.fromkeys(int(number) for found in CITATION.findall(text) for number in found.split(","))
    )


def is_well_formed(reply: str) -> bool:
    """Whether it is one `<think>` and one `<answer>`, with nothing around them."""
    return len(reply) <= _LONGEST_REPLY and _WELL_FORMED.fullmatch(reply) is not None
