"""The typed actions of which the search makes a plan, and which of them may come next.

A reading is a list of steps. Each is an action whose arguments are tables, columns, values that the question
names, or further actions. The scorer chooses one of these at a time, in prefix order.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, Union

from agent.routes.planner.tables.catalog import Field, Table
from agent.routes.planner.tables.mentions import Mention

Sort = Literal[
    "step", "any", "term", "measure", "contrasted", "summed", "ordered", "amount", "tested", "comparison",
    "column", "number column", "time column", "flag", "reference", "holder", "table", "interval table",
    "value", "number",
]  # fmt: skip


class Action(NamedTuple):
    name: str
    args: tuple[Node, ...] = ()

    def __repr__(self) -> str:
        return f"({' '.join([self.name, *map(repr, self.args)])})" if self.args else self.name


Node = Union[Action, Field, Table, Mention]  # noqa: UP007
Item = str | Field | Table | Mention
"""One choice of the scorer: an action's name, or an argument."""
Steps = tuple[Action, ...]
Signatures = dict[str, tuple[Sort, ...]]


def _all(names: str, *sorts: Sort) -> Signatures:
    return dict.fromkeys(names.split(), sorts)


OUTPUTS = _all("show", "any") | _all("show-all exists", "table") | _all("when", "interval table")
RANKINGS = _all("top bottom", "any") | _all("first last first-listed last-listed", "table")
SORTINGS = _all("sort-up sort-down", "any")
ANCHORS = _all("after before next previous next-listed previous-listed while", "value", "holder")
TESTS = (
    _all("where", "value", "tested", "comparison")
    | _all("missing present", "column")
    | _all("yes no", "flag")
    | _all("negative positive above-average below-average", "amount")
    | _all("greater", "ordered", "ordered")
    | _all("more less same", "value", "holder", "column")
)
SCOPES = _all("part also") | _all("lacking", "table")
"""The tests after one of these choose a share's part, or rows that a thing must also have, or must lack."""
_STAGES: tuple[Signatures, ...] = (
    OUTPUTS,
    _all("per", "term"),
    RANKINGS,
    _all("take", "number"),
    SORTINGS,
    _all("having", "number", "measure", "comparison"),
    TESTS | ANCHORS | SCOPES | _all("with current", "table") | _all("or"),
    _all("end"),
)
PERIODS = _all("decade year quarter month week day weekday hour", "time column")
AMOUNTS = (
    _all("length", "interval table")
    | _all("elapsed", "time column", "time column")
    | _all("age gap", "time column")
    | _all("minus plus times ratio", "number column", "number column")
)
MEASURES = (
    _all("count streak", "table")
    | _all("distinct", "column")
    | _all("sum average median", "summed")
    | _all("min max spread", "ordered")
    | _all("share", "measure")
)
CONTRASTS = _all("change growth excess difference exceeds trails", "contrasted")
"""Each compares a value under two tests of one column, or else at the first and the last time."""
COMPARISONS = _all("= != > >= < <= contains starts-with ends-with")

_TERMS = PERIODS | AMOUNTS | _all("name-of", "reference")
_STAGE_OF = {name: stage for stage, names in enumerate(_STAGES) for name in names}
SIGNATURES: Signatures = {
    name: sorts for own in (*_STAGES, _TERMS, MEASURES, CONTRASTS, COMPARISONS) for name, sorts in own.items()
}
NAMES = tuple(SIGNATURES)
SLOTS = {
    slot: at
    for at, slot in enumerate(
        [("", 0), *((name, at) for name in NAMES for at in range(len(SIGNATURES[name])))]
    )
}
_NESTED = ("count", "distinct", "sum")
_NAMES_OF: dict[Sort, Sequence[str]] = {
    "any": [*_TERMS, *MEASURES, *CONTRASTS],
    "term": [*_TERMS],
    "measure": [*MEASURES],
    "contrasted": [*MEASURES, *AMOUNTS],
    "summed": [*AMOUNTS, *_NESTED],
    "ordered": [*AMOUNTS, *_NESTED],
    "amount": [*AMOUNTS],
    "tested": [*AMOUNTS],
    "comparison": [*COMPARISONS],
}
_DEEPEST = 4


class Slot(NamedTuple):
    parent: str
    position: int
    depth: int = 0

    @property
    def sort(self) -> Sort:
        return SIGNATURES[self.parent][self.position] if self.parent else "step"


class Prefix(NamedTuple):
    """The choices so far, and the slots of the current step that are still open, the next one last."""

    items: tuple[Item, ...] = ()
    slots: tuple[Slot, ...] = ()
    step: str = ""
    value: Mention | None = None
    """The value of the current step."""

    @property
    def slot(self) -> Slot:
        return self.slots[-1] if self.slots else Slot("", 0)

    @property
    def is_whole(self) -> bool:
        return self.step == "end"

    def then(self, item: Item) -> Prefix:
        slots, step, value = self.slots[:-1], self.step, self.value
        if isinstance(item, str):
            places = reversed(range(len(SIGNATURES[item])))
            slots += tuple(Slot(item, at, self.slot.depth + 1) for at in places)
            step, value = (step, value) if self.slots else (item, None)
        return Prefix((*self.items, item), slots, step, item if isinstance(item, Mention) else value)

    def names(self) -> Sequence[str]:
        """The actions that may fill the next slot."""
        if self.slots:
            is_open = self.slot.depth < _DEEPEST and (self.slot.sort != "tested" or self._has_number)
            return _NAMES_OF.get(self.slot.sort, ()) if is_open else ()
        if not self.step:
            return list(OUTPUTS)
        if self.step in ("or", "part", "also"):
            return [*TESTS, "with"] if self.step == "also" else list(TESTS)
        stage = _STAGE_OF[self.step]
        banned = {"take"} if self.step not in RANKINGS else set(RANKINGS)
        banned |= set() if self.step in TESTS else {"or"}
        return [name for name, own in _STAGE_OF.items() if own >= stage and name not in banned]

    @property
    def _has_number(self) -> bool:
        return self.value is not None and bool(self.value.numbers)


def fits(item: Field | Table | Mention, sort: Sort, value: Mention | None) -> bool:
    """Whether it may fill a slot of that sort, in a step with that value."""
    if isinstance(item, Mention):
        return sort == "value" or (sort == "number" and bool(item.numbers))
    if isinstance(item, Table):
        is_at_time = sort == "tested" and value is not None and value.time is not None
        return sort == "table" or (item.has_intervals and (is_at_time or sort == "interval table"))
    match sort:
        case "any" | "term" | "column":
            return True
        case "summed" | "amount" | "number column":
            return item.is_numeric
        case "ordered" | "contrasted":
            return item.is_numeric or item.is_time
        case "time column":
            return item.is_time
        case "flag":
            return item.truths is not None
        case "reference":
            return item.reference is not None and item.reference.target.label is not None
        case "tested" | "holder":
            return value is not None and _may_hold(item, value)
    return False


def _may_hold(field: Field, value: Mention) -> bool:
    if field in value.cells or (value.is_time and field.is_time):
        return True
    if field.reference and any(own.table is field.reference.target and own.is_label for own in value.cells):
        return True
    if value.numbers:
        return field.is_numeric or (field.is_time and value.numbers[0] == int(value.numbers[0]))
    return value.is_quoted and field.column.type == "text"


def flattened(nodes: Sequence[Node]) -> Iterator[Item]:
    for node in nodes:
        if isinstance(node, Action):
            yield node.name
            yield from flattened(node.args)
        else:
            yield node


def nested(items: Sequence[Item]) -> Steps:
    """The steps that whole actions in prefix order spell out, without the `end`."""
    left = list(reversed(items))

    def node() -> Node:
        item = left.pop()
        return Action(item, tuple(node() for _ in SIGNATURES[item])) if isinstance(item, str) else item

    steps = []
    while left:
        step = node()
        assert isinstance(step, Action)
        steps += [step] if step.name != "end" else []
    return tuple(steps)


def in_order(steps: Sequence[Action]) -> Steps:
    """As the search gives them: by stage, with the keys of a result before its measures."""
    return tuple(
        sorted(steps, key=lambda step: (_STAGE_OF[step.name], step.name == "show" and is_measure(step)))
    )


def is_measure(node: Node) -> bool:
    """Whether it has one value for a group of rows."""
    if not isinstance(node, Action):
        return False
    return node.name in MEASURES or node.name in CONTRASTS or any(map(is_measure, node.args))


def tables_in(nodes: Sequence[Node]) -> list[Table]:
    found = (item.table if isinstance(item, Field) else item for item in flattened(nodes))
    return list(dict.fromkeys(item for item in found if isinstance(item, Table)))
