"""Plans that give entities or values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from indices.rdf.naming import LABELS
from indices.rdf.triples import is_blank
from retriever.execution.classes import with_words
from retriever.execution.evaluator import misplaced
from retriever.execution.resolving import term_ids
from retriever.graph import NotExpressibleError
from retriever.plan import nodes as n
from retriever.sparql.compiling import matching
from retriever.sparql.compiling.blocks import Block, braced, column
from retriever.sparql.compiling.expressions import FALSE, Expr, call, text

if TYPE_CHECKING:
    from retriever.sparql.compiling.compiler import Compiler


def constant(c: Compiler, plan: n.Terms | None) -> Expr | None:
    if not isinstance(plan, n.Term):
        return None
    first, *others = term_ids(c.graph, plan.ref).tolist()
    return None if others or is_blank(c.graph.rdf.node(first)) else c.spelling.term(first)


def bind(c: Compiler, block: Block, plan: n.Terms, variable: Expr, whole: bool) -> None:
    match plan:
        case n.Term():
            _listed(c, block, term_ids(c.graph, plan.ref).tolist(), variable)
        case n.Ends():
            _ends(c, block, plan, variable, whole)
        case n.TermSet():
            _combined(c, block, plan, variable, whole)
        case n.Named() | n.OfType():
            if plan.terms is not None:
                c.terms(block, plan.terms, variable)
            if isinstance(plan, n.Named):
                _listed(c, block, with_words(c.graph.names, plan.words).tolist(), variable)
            else:
                _of_type(c, block, n.Term(plan.type), variable)
        case n.Keys():
            inner = block.child()
            block.add(*braced(inner.select(column(c.table(inner, plan.table).entity(), variable))))
        case _:
            raise misplaced(plan, "terms")


def _listed(c: Compiler, block: Block, terms: Sequence[int], variable: Expr) -> None:
    """A blank node has no name in a query, so it is found by its label."""
    blanks = dict.fromkeys(term for term in terms if is_blank(c.graph.rdf.node(term)))
    named, labelled = block.child(), block.child()
    named.values(variable, [c.spelling.term(term) for term in terms if term not in blanks])
    names = [c.graph.terms.name(term) for term in blanks]
    for term, name in zip(blanks, names, strict=True):
        alike = [one for one in c.graph.terms.find(name) if is_blank(c.graph.rdf.node(one))]
        if name == c.graph.terms.key(term) or not all(one in blanks for one in alike):
            raise NotExpressibleError(f"SPARQL cannot single out the blank node {name!r:.200}.")
    label = block.variable("label")
    labelled.add(f"{variable} {c.spelling.path(list(LABELS))} {label} .")
    labelled.filter(call("isBlank", variable) & call("STR", label).among(map(text, names)))
    block.union([named] if not blanks else [labelled] if len(blanks) == len(terms) else [named, labelled])


def _ends(c: Compiler, block: Block, plan: n.Ends, variable: Expr, whole: bool) -> None:
    """A hop that may reach a term in many ways gives it once, so that work does not multiply."""
    inner, facts = block.child(), plan.facts
    end = c.facts(inner, facts, {plan.end: variable}).at_end(plan.end)
    is_direct = isinstance(facts, n.Match) and isinstance(
        facts.object if plan.end == "subject" else facts.subject, n.Term
    )
    if end == variable and (whole or is_direct):
        block.union([inner])
    else:
        block.add(*braced(inner.select(f"DISTINCT {column(end, variable)}")))


def _combined(c: Compiler, block: Block, plan: n.TermSet, variable: Expr, whole: bool) -> None:
    first, *others = plan.operands
    if plan.operator == "and":
        for operand in plan.operands:
            c.terms(block, operand, variable)
    elif plan.operator == "except":
        c.terms(block, first, variable, whole)
        for operand in others:
            if term := c.constant(operand):
                block.filter(~variable.same(term))
            else:
                c.terms(inner := block.child(), operand, variable, whole=True)
                block.add(*braced(inner.lines([variable.text]), "MINUS "))
    else:
        named = {id for one in plan.operands if isinstance(one, n.Term) for id in term_ids(c.graph, one.ref)}
        branches = [block.child()] if named else []
        if named:
            _listed(c, branches[0], sorted(map(int, named)), variable)
        for operand in plan.operands:
            if not isinstance(operand, n.Term):
                branches.append(block.child())
                c.terms(branches[-1], operand, variable, whole)
        block.union(branches)


def _of_type(c: Compiler, block: Block, name: n.Term, variable: Expr) -> None:
    profiles = list(enumerate(c.graph.profile.relations))
    typing = [relation for relation, profile in profiles if profile.typing]
    subclass = [relation for relation, profile in profiles if profile.subclass]
    layouts = [layout for layout in map(c.graph.rdf.layout, subclass) if layout]
    top = c.constant(name)
    if not all(layout.asserted for layout in layouts):
        _listed(c, block, _subclasses(c, name, subclass), kind := block.variable("class"))
    else:
        if top is None:
            c.terms(block, name, top := block.variable("class"))
        kind = block.variable("class") if subclass else top
        if subclass:
            block.add(f"{kind} {c.spelling.path(list(map(c.graph.rdf.predicate, subclass)))}* {top} .")
    if typing:
        matching.match(c, block, variable, typing, kind)
    else:
        block.filter(FALSE)


def _subclasses(c: Compiler, name: n.Term, relations: list[int]) -> list[int]:
    """A property path follows only plain triples, so here the graph is asked level by level."""
    session, refs = c.graph.session(c.as_of), tuple(map(c.graph.relations.key, relations))
    found = level = set(term_ids(c.graph, name.ref).tolist())
    while level:
        above = n.TermSet("or", tuple(n.Term(c.graph.terms.key(term)) for term in sorted(level)))
        level = set(session.term_ids(n.Ends("subject", n.Match(None, refs, above))).tolist()) - found
        found = found | level
    return sorted(found)
