"""How well an argument goes at one end of a relation: by its kind, and by where it stands in the question."""

from __future__ import annotations

from agent.routes.planner.workspace import Workspace
from agent.understanding.clause import Argument
from agent.understanding.grammar import expectation
from agent.understanding.weights import Factor
from retriever.linking.relations import Trigger


def placement(
    space: Workspace, argument: Argument, trigger: Trigger | None, role: int, either: bool
) -> Factor:
    """How well the grammar puts an argument at one end of a relation."""
    key = ("place", argument.mask, argument.kind, id(trigger), role, either)
    if key not in space.memo:
        relation, end = divmod(role, 2)
        if trigger is None:
            space.memo[key] = _unspoken_placement(space, argument, relation, end)
        else:
            space.memo[key] = _spoken_placement(space, argument, trigger, "either" if either else end)
    factor: Factor = space.memo[key]
    return factor


def _unspoken_placement(space: Workspace, argument: Argument, relation: int, end: int) -> Factor:
    kind, lead = argument.kind, space.syntax.lead(argument.mask)
    signals = [f"unspoken {kind}|{lead}", f"unspoken {lead}|{end}"]
    signals.append(f"unspoken owner {space.syntax.owns(argument.mask)}|{end}")
    triggers = (trigger for trigger, _ in space.linked.triggers if trigger.relation == relation)
    worded = [t.mask for t in triggers if not {"sense 0", "own name"}.isdisjoint(t.signals)]
    signals += ["unspoken though worded"] * any(
        not space.syntax.apart(mask, argument.mask) and not mask & argument.mask for mask in worded
    )
    signals += [f"unspoken particle|{end}"] * (lead in space.knowledge.wordings.own[relation].particles)
    return space.factor(signals, [f"unspoken {space.knowledge.refs[relation]}|{end}|{lead}"])


def _spoken_placement(space: Workspace, argument: Argument, trigger: Trigger, end: int | str) -> Factor:
    syntax, mask, knowledge = space.syntax, argument.mask, space.knowledge
    use, alike = space.linked.uses[trigger.head], knowledge.roles.same_ends(trigger.relation)
    side, lead = syntax.side(mask, 1 << trigger.head), syntax.lead(mask, trigger.head)
    rule, expected = expectation(space.question, syntax, use, mask, trigger)
    does = end if end == "either" else end == trigger.side
    signals = [
        f"place {argument.kind == 'derived'}|{syntax.gap(mask, trigger.mask)}|{side}",
        f"place {argument.kind}|{lead}",
        f"place {rule}|{does}",
        f"place {rule}|{lead}|{does}",
        f"place {rule}|{trigger.form}|{does}|{alike}",
        *space.crossing(mask, trigger.mask, "place"),
    ]
    if end == "either":
        signals.append(f"either way {knowledge.timings[trigger.relation]}")
    elif expected is not None and does != expected:
        signals += ["against grammar", f"against grammar|{alike}", f"against grammar|{trigger.signals[0]}"]
    word, ref = space.question.tokens[trigger.head].lemma, knowledge.refs[trigger.relation]
    return space.factor(
        signals, [f"place {ref}|{end}|{tail}" for tail in ("", rule, f"{rule}|{word}", f"{side}|{lead}")]
    )


def fit_of(space: Workspace, argument: Argument, role: int, either: bool) -> Factor | None:
    fit = space.fit(argument, role)
    return max(filter(None, (fit, space.fit(argument, role ^ 1))), default=None) if either else fit


def says_nothing(argument: Argument, role: int) -> bool:
    """Whether an argument only repeats that the thing in a role stands in that role."""
    source = argument.source
    return source is not None and source.role == role and source.operators == ("bare",)
