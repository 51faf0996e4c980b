"""The plan language as a GBNF grammar, by which a model's decoding can be held to well-formed plans."""

from __future__ import annotations

import json

from retriever.plan import nodes as n
from retriever.plan.declaring import DECLARED, Clause, Declaration, Several, Shape, SubPlan, Whole, Word
from retriever.plan.operators import SORTS, is_relational_node, sort_of
from retriever.plan.rows import Expression

_ATOMS = r"""
relations ::= string | "_" | "(" string (" " string)+ ")"
constant ::= "-"? [0-9]+ ("." [0-9]+)?
date ::= "\"" "-"? [0-9] [0-9XQT:-]+ "\""
string ::= "\"" ([^"\\\n] | "\\" ["\\/bfnrtu])+ "\""
column ::= "[" [^\x5b\x5d\n]+ "]"
"""


def grammar(*others: str, relational: bool = True) -> str:
    """`others` are whole replies to allow beside plans. Without `relational`, only plans over facts are."""
    forms: dict[type[n.Plan], list[str]] = {}
    for declaration in DECLARED.values():
        if relational or not is_relational_node(declaration.node):
            forms.setdefault(sort_of(declaration.node), []).append(_form(declaration))
    sorts = [sort for sort in SORTS if sort in forms]
    rules = [f"root ::= {' | '.join([*map(_rule, sorts), *map(json.dumps, others)])}"]
    rules += [f'{_rule(sort)} ::= "(" ({" | ".join(forms[sort])}) ")"' for sort in sorts]
    return "\n".join(rules) + _ATOMS


def _rule(sort: type[n.Plan]) -> str:
    return sort.__name__.lower()


def _either(options: list[str]) -> str:
    return options[0] if len(options) == 1 else f"({' | '.join(options)})"


def _form(declaration: Declaration) -> str:
    parts = [_either([json.dumps(operator) for operator in declaration.operators])]
    for parameter in declaration.parameters:
        argument = f'" " {_argument(parameter.shape)}'
        parts.append(
            f"({argument})?" if parameter.is_optional or isinstance(parameter.shape, Clause) else argument
        )
    return " ".join(parts)


def _argument(shape: Shape) -> str:
    match shape:
        case SubPlan(sorts, may_be_open):
            options = [*map(_rule, sorts), *['"_"'] * may_be_open]
            options += ["constant"] * (n.Number in sorts) + ["column"] * (Expression in sorts)
            is_any_string = n.Terms in sorts or Expression in sorts
            return _either(options + (["string"] if is_any_string else ["date"] * (n.Times in sorts)))
        case Several(item):
            return f'{_argument(item)} (" " {_argument(item)})*'
        case Clause(keyword, item):
            return f'"({keyword} " {_argument(Several(item))} ")"'
        case Word(choices):
            return _either([json.dumps(word) for word in choices])
        case Whole():
            return shape.pattern
    return "constant" if shape == "number" else shape
