"""The prompts that chat clients send for themselves: a title, tags, follow-ups."""

from __future__ import annotations

import re

from agent.serve.chat.request import ChatRequest
from agent.serve.errors import json_text

_OPENING = 600
_TITLE_LENGTH = 60

_GAP = r"[^?]{0,160}?"
_CHAT = (
    r"\b(?:(?:th[ei]s?|our|following|above|previous|given|provided|past|user'?s)(?: \w+)? "
    r"(?:conversation|chat|discussion)|(?:chat|conversation) history)\b(?! show)"
)
_ORDER = (
    r"(?:generate|create|write|make|suggest|provide|give|produce|propose|return|come up with|summari[sz]e)"
)
_PRODUCT = r"\b(?:title|tags|follow[- ]?up (?:questions|prompts)|search quer(?:y|ies)|emoji|image prompt)\b"
_CHORES = re.compile(
    # Open WebUI opens all of its own prompts with this heading.
    r"\A\s*#+ ?task\b"
    rf"|\b{_ORDER}\b{_GAP}{_PRODUCT}{_GAP}{_CHAT}"
    rf"|\b{_ORDER}\b{_GAP}{_CHAT}{_GAP}\b(?:title|tags|(?:a|short) name)\b"
    rf"|{_CHAT}{_GAP}\b{_ORDER}\b{_GAP}{_PRODUCT}"
    rf"|\A\s*(?:please )?summari[sz]e {_CHAT}"
    rf"|\A\s*(?:please )?{_ORDER} (?:me )?(?:an? |some )?"
    r"(?:(?:short|concise|brief|few|relevant),? )*(?:title|tags)\s*(?:[.:!]|\Z)",
    re.IGNORECASE,
)
# A standing system prompt may speak of titles too, so there the order must come first and be exact.
_SYSTEM_CHORES = re.compile(
    rf"\A[^?]{{0,200}}?\b{_ORDER} (?:an? )(?:[\w-]+,? ){{0,5}}title (?:for|of|summari[sz]ing|based on|from) "
    rf"(?:{_CHAT}|the (?:first|user'?s?) message)",
    re.IGNORECASE,
)
_QUOTED_QUESTION = re.compile(r"^[ \t]*(?:user|human): *(\S.*)", re.IGNORECASE | re.MULTILINE)
_LISTS = ("tags", "follow_ups", "queries")


def chore_reply(request: ChatRequest) -> str | None:
    """The reply if the request is a client's own, in the JSON form that its prompt shows, if it shows one."""
    turns, orders = request.said_by("user"), request.said_by("system", "developer")
    if turns and _CHORES.search(turns[-1][:_OPENING]):
        prompt = turns.pop()
    elif orders and (_SYSTEM_CHORES if turns else _CHORES).search(orders[-1][:_OPENING]):
        prompt = orders[-1]
    else:
        return None
    quoted = _QUOTED_QUESTION.search("\n".join([prompt, *turns]))
    title = _title(quoted[1] if quoted else turns[0] if turns else "")
    # Only the instructions count, not the conversation that they quote.
    asked = prompt[: quoted.start()].lower() if quoted else prompt.lower()
    if name := next((name for name in _LISTS if f'"{name}"' in asked), None):
        return json_text({name: ["General"] * (name == "tags")})
    if '"text"' in asked:
        return json_text({"text": ""})
    if request.wants_json or '"title"' in asked:
        return json_text({"title": title})
    return "General" if "tags" in asked and "title" not in asked else title


def _title(question: str) -> str:
    """Words alone, since clients show a title in many ways."""
    words = " ".join(re.findall(r"\w+(?:['-]\w+)*", question[:_OPENING].replace("_", " ")))
    if len(words) > _TITLE_LENGTH:
        words = words[:_TITLE_LENGTH].rsplit(" ", 1)[0]
    return words or "Questions about the graph"
