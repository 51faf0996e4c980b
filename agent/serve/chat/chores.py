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
    r"(?:conversation|chat)|(?:chat|conversation) history)\b(?! (?:show|between|with|about|of|on|in \d{4})\b)"
)
_ORDER = (
    r"(?:generate|create|write|make|suggest|provide|give|produce|propose|return|come up with|summari[sz]e)"
)
_PRODUCT = r"\b(?:title|tags|follow[- ]?up (?:questions|prompts)|search quer(?:y|ies)|emoji|image prompt)\b"
_CHORE = re.compile(
    r"\A(?!\s*(?:who|whom|whose|what|which|when|where|how|did|does|is|was)\b).*?(?:"
    rf"\b{_ORDER}\b{_GAP}{_PRODUCT}{_GAP}{_CHAT}"
    rf"|\b{_ORDER}\b{_GAP}{_CHAT}{_GAP}\b(?:title|tags|(?:a|short) name)\b"
    rf"|{_CHAT}{_GAP}\b{_ORDER}\b{_GAP}{_PRODUCT}"
    r"|(?:总结|概括|生成|返回).{0,60}(?:标题|主题)|总结.{0,10}[对会]话)"
    rf"|\A\s*(?:please )?summari[sz]e (?:{_CHAT}|the discussion briefly)"
    rf"|\A\s*(?:please )?{_ORDER} (?:me )?(?:an? |some )?"
    r"(?:(?:short|concise|brief|few|relevant),? )*(?:title|tags)\s*(?:[.:!]|\Z)",
    re.IGNORECASE | re.DOTALL,
)
_TASK = re.compile(r"\s*#+ ?task\b.*?(?:chat.history|json)", re.IGNORECASE | re.DOTALL)
"""Open WebUI opens its own prompts with this heading."""
_SYSTEM_CHORE = re.compile(
    rf"(?:\A|[.:\n-]|you will|task is to|please)\s*{_ORDER} an? (?:[\w-]+,? ){{0,5}}title "
    rf"(?:[\w']+ ){{1,6}}(?:{_CHAT}|the (?:first|user'?s?) message)|\Aavailable tools:",
    re.IGNORECASE,
)
"""A standing system prompt may speak of titles too, so there the order must be a sentence of its own."""
_QUOTED_QUESTION = re.compile(
    r"^[ \t|>]*(?:(?:user|human):|<user>|```\n)\s{0,9}(\S.*)", re.IGNORECASE | re.MULTILINE
)
_JSON_KEY = re.compile(r'"(tags|follow_ups|queries|tool_calls|text|title)"\s{0,9}:')


def chore_reply(request: ChatRequest) -> str | None:
    """The reply if the request is a client's own, in the JSON form that its prompt shows, if it shows one."""
    turns, orders = request.said_by("user"), request.said_by("system", "developer")
    prompt = request.messages[-1].content
    if _CHORE.match(prompt[:_OPENING]) or _TASK.match(prompt):
        turns = [turn for turn in turns if turn != prompt]
    elif orders and _SYSTEM_CHORE.search(orders[-1][:_OPENING]):
        prompt = orders[-1]
    else:
        return None
    quoted = _QUOTED_QUESTION.search("\n".join([prompt, *turns]))
    title = _title(quoted[1] if quoted else turns[0] if turns else "")
    # Only the instructions count, not the conversation that they quote.
    asked = (prompt[: quoted.start()] if quoted else prompt).lower()
    if key := _JSON_KEY.search(asked):
        return json_text({key[1]: {"title": title, "tags": ["General"], "text": ""}.get(key[1], [])})
    if request.wants_json:
        return json_text({"title": title})
    return "General" if "tags" in asked and "title" not in asked else title


def _title(question: str) -> str:
    """Words alone, since clients show a title in many ways."""
    words = " ".join(re.findall(r"\w+(?:['-]\w+)*", question[:_OPENING].replace("_", " ")))
    if len(words) > _TITLE_LENGTH:
        words = words[:_TITLE_LENGTH].rsplit(" ", 1)[0]
    return words or "Questions about the graph"
