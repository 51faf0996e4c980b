"""The instruction data of LLM4QA (III-B): the prompt, the chain of thought and the reply."""

from __future__ import annotations

from collections.abc import Iterator

from agent.llm.quoting import Message, defused
from retriever.sexpr import forms as f
from retriever.sexpr.text import form_text

_INSTRUCTION = "Write the question's logical form."
_FORM = "Form:"
_COMPARED = {"lt": "below", "le": "at most", "gt": "above", "ge": "at least"}


def prompt(question: str) -> list[Message]:
    return [{"role": "system", "content": _INSTRUCTION}, {"role": "user", "content": defused(question)}]


def completion(form: f.Form, thought: bool) -> str:
    """The thought takes the form's steps in the order in which they run, which is the reverse of its text."""
    steps = f"{'; '.join(_steps(form))}.\n" if thought else ""
    return f"{steps}{_FORM} {form_text(form, names=True)}"


def form_of(reply: str) -> str:
    return reply.rpartition(_FORM)[2].strip()


def _steps(form: f.Form) -> Iterator[str]:
    match form:
        case f.Join(relation, forward, of):
            yield from _steps(of)
            yield f"its [{relation}]" if forward else f"what has it as [{relation}]"
        case f.And(left, right):
            yield from _steps(right)
            if isinstance(left, f.Join) and isinstance(left.of, f.Entity | f.Value) and not left.forward:
                yield f"keep [{left.relation}] {form_text(left.of, names=True)}"
            else:
                yield f"keep those among ({'; '.join(_steps(left))})"
        case f.Count(of):
            yield from _steps(of)
            yield "count them"
        case f.Best(highest, of, path):
            yield from _steps(of)
            yield f"the {'highest' if highest else 'lowest'} by {' '.join(f'[{step}]' for step in path)}"
        case f.Constraint(of, relation, time):
            yield from _steps(of)
            yield f"at {time} by [{relation}]"
        case f.Compare(operator, relation, value):
            yield f"[{relation}] {_COMPARED[operator]} {value}"
        case _:
            yield f"From {form_text(form, names=True)}"
