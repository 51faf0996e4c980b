import re
from dataclasses import is_dataclass

import pytest
from lark import Lark, UnexpectedInput

from agent.routes.model.examples import read_examples
from agent.routes.model.guide import UNKNOWN
from retriever.plan import grammar as gbnf
from retriever.plan import nodes
from retriever.plan.parser import parse
from retriever.plan.printer import to_text
from retriever.plan.walk import walk

GRAMMAR = gbnf.grammar(UNKNOWN, relational=False)
F = '(facts _ "r" "b")'
PLANS = [example.plan for example in read_examples()] + [
    '(objects (linked "김 \\"민\\" \\\\" ("r" "s") _))',
    f'(first (except {F} (nth (dated {F}) -2) (where {F} <= "-0043-03-15T10:30")) 3)',
    f"(end (closing {F}))",
    '(count (of-type "c" (named "w")))',
    f"(and (not (exists {F})) (compare (average {F}) != -1.5))",
    f"(bottom (having (group {F} quarter objects) >= 2) 4)",
]


def as_lark(piece):
    text = piece[0]
    if text.startswith("["):
        return "/" + text.replace("/", r"\/") + "/"
    return text if text.startswith('"') else text.replace("-", "_").replace("::=", ":")


@pytest.fixture(scope="module")
def grammar():
    return Lark(re.sub(r'"(?:[^"\\]|\\.)*"|\[[^\]]*\]|[a-z-]+|::=', as_lark, GRAMMAR), start="root")


@pytest.mark.parametrize("text", PLANS)
def test_grammar_accepts_printed_plans(grammar, text):
    assert to_text(parse(text)) == text
    assert grammar.parse(text).data == "root"


def test_those_plans_use_every_node():
    used = {type(node) for text in PLANS for node in walk(parse(text))}
    assert used == {
        node for node in vars(nodes).values() if is_dataclass(node) and issubclass(node, nodes.Plan)
    }


@pytest.mark.parametrize("text", ["Ana", '"Ana"', '(subjects "Ana")', f"(first {F}", f"{UNKNOWN} sorry"])
def test_grammar_refuses_the_rest(grammar, text):
    with pytest.raises(UnexpectedInput):
        grammar.parse(text)
