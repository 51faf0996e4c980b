"""The claims of a plan. One that names what the graph lacks, or states its own answer, is refused."""

from __future__ import annotations

from agent.llm.quoting import quoted_name
from agent.verification.claims import COMPARISONS, EXTREMES, Claims, Constant, Operation
from agent.verification.errors import RefusedError, StatedAnswerError
from retriever.graph import Graph
from retriever.plan import expressions as e
from retriever.plan import nodes as n
from retriever.plan import rows as r
from retriever.plan.operators import is_relational
from retriever.plan.printer import digits
from retriever.plan.walk import children, walk

_SOURCES = n.Match | n.Named | n.OfType | r.Scan | r.Members
_DIRECTIONS: dict[str, Operation] = {
    **dict.fromkeys(("first", "shortest", "lowest", "bottom"), "least"),
    **dict.fromkeys(("last", "longest", "highest", "top"), "greatest"),
}


def plan_claims(plan: n.Plan, graph: Graph) -> Claims:
    if not any(isinstance(node, _SOURCES) for node in walk(plan)):
        raise StatedAnswerError("The plan looks up no facts. Do not answer the question yourself.")
    _check_asks(plan)
    claims = Claims(fact_plan=None if is_relational(plan) else plan)
    for node in walk(plan):
        _add_names(claims, node, graph)
        _add_figures(claims, node)
        _add_operations(claims, node)
    return claims


def _add_names(claims: Claims, node: n.Plan, graph: Graph) -> None:
    match node:
        case e.Among(value=e.Column(name=column), options=n.Terms() as options):
            # These stand for cells, which `walk` will meet again as terms.
            refs = [own.ref for own in walk(options) if isinstance(own, n.Term)]
            if all(isinstance(own, n.Term | n.TermSet) for own in walk(options)):
                claims.texts.update(refs)
                for ref in refs:
                    claims.add_text(Constant(ref, column=column))
        case n.Term(ref=ref) if ref not in claims.texts:
            if not (terms := graph.terms.find(ref)):
                raise RefusedError(f"This graph has no name {quoted_name(ref)}.")
            claims.add_text(Constant(graph.terms.name(terms[0]), terms[0]))
        case n.Match(relations=refs):
            for ref in refs:
                if (relation := graph.relations.find(ref)) is None:
                    raise RefusedError(f"This graph has no relation {quoted_name(ref)}.")
                claims.relations.add(relation)
        case n.Named(words=text) | e.TextTest(text=text):
            claims.add_text(Constant(text, is_pattern=True))
        case n.OfType(type=name) | r.Members(type=name) | r.Scan(name=name) | e.Column(name=name):
            claims.schema_names.append(name)
        case e.Comparison(operator=operator, left=left, right=right):
            heading = next((own.name for own in (left, right) if isinstance(own, e.Column)), None)
            for text in (own.value for own in (left, right) if isinstance(own, e.Text)):
                claims.add_text(Constant(text, column=heading, is_pattern=operator != "=" or not heading))
        case e.Text(value=text):
            claims.texts.add(text)


def _add_figures(claims: Claims, node: n.Plan) -> None:
    match node:
        case n.Date(time=time):
            claims.figures.append(str(time))
        case n.Constant(value=number) | n.Having(value=number):
            claims.figures.append(digits(number))
        case n.Extreme() | n.Top() | r.Best() | r.ExtremeRows() | r.Limit():
            claims.figures.append(str(node.count))
        case n.Nth() | r.NthRow():
            claims.figures.append(str(node.position))
        case n.Shift() | e.Shifted():
            claims.figures.append(str(node.amount))


def _add_operations(claims: Claims, node: n.Plan) -> None:
    add = claims.operations.update
    match node:
        case n.Extreme(kind=kind) | n.Top(kind=kind) if claims.fact_plan:
            add([_DIRECTIONS[kind]])
        case n.Extreme() | n.Top() | n.Nth() | r.Best() | r.ExtremeRows() | r.NthRow() | r.Limit():
            add(EXTREMES)
        case r.Latest() | r.Change() | e.Summary(kind="min" | "max"):
            add(EXTREMES)
        case e.Windowed() | r.Runs():
            add(EXTREMES, COMPARISONS)
        case r.Sort() | n.Group() | r.Grouping():
            add(["sorted"])
        case n.Timed(test="before" | "after") | r.TimedRows(test="before" | "after") | n.Range():
            add(COMPARISONS)
        case n.Gap() | e.Elapsed() | n.Shift() | e.Shifted() | e.Arithmetic(operator="-"):
            add(COMPARISONS, ["calendar"])
        case n.Where(comparison=operator) | n.Having(comparison=operator) | n.Compare(comparison=operator):
            claims.add_comparison(operator, _has_constant(node))
        case e.Comparison(operator=operator):
            claims.add_comparison(operator, _has_constant(node))
        case n.TermSet(operator="except", operands=(whole, *left_out)) if set(left_out) <= set(walk(whole)):
            add(["others"])
        case n.Not() | e.Negation() | e.Missing():
            add(["negation"])
        case n.FactSet(operator="except") | n.TermSet(operator="except") | r.RowSet(operator="except"):
            add(["negation"])
        case n.Now():
            add(["now"])
        case e.Part() | e.Period() | e.Length():
            add(["calendar"])


def _has_constant(node: n.Plan) -> bool:
    constants = n.Constant | n.Date | e.Text
    return isinstance(node, n.Having) or any(isinstance(own, constants) for own in children(node))


def _check_asks(plan: n.Plan) -> None:
    """Refuses a plan whose answer is a name or a value that it was given."""
    match plan:
        case n.TermSet(operator="or", operands=operands):
            if any(isinstance(operand, n.Term) for operand in operands):
                raise StatedAnswerError("The plan states an answer. Look it up in the facts.")
            for operand in operands:
                _check_asks(operand)
        case r.Project(kind="select", columns=shown) | r.Grouping(by=(), measures=shown):
            reads = e.Column | e.GroupValue | e.Windowed | e.OwnTime | e.Length | e.Holds | _SOURCES
            if not all(any(isinstance(own, reads) for own in walk(column)) for column in shown):
                raise StatedAnswerError("The plan states an answer. Look it up in the rows.")
        case n.Ends(end=end, facts=facts):
            while isinstance(facts, n.Timed | n.Extreme | n.Nth | n.Where | n.Dated | n.Unbroken):
                facts = facts.facts
            if isinstance(facts, n.Match) and isinstance(getattr(facts, end), n.Term):
                other = "objects" if end == "subject" else "subjects"
                raise StatedAnswerError(
                    f"({end}s ...) would only repeat the name given as {end}. "
                    f"Put _ for what is asked, or use ({other} ...)."
                )
        case n.Count(items=n.Ends() as ends):
            _check_asks(ends)
