"""Messages that lean on the last answer: they change its steps, or refer to what it was about."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

from agent.routes.planner.tables.actions import (
    ANCHORS,
    CONTRASTS,
    OUTPUTS,
    PERIODS,
    RANKINGS,
    SCOPES,
    SORTINGS,
    TESTS,
    Action,
    Node,
    Steps,
    fits,
    flattened,
    in_order,
    is_measure,
    tables_in,
)
from agent.routes.planner.tables.catalog import Field, Table
from agent.routes.planner.tables.linking import Linked, Tie
from agent.routes.planner.tables.mentions import Cells, Mention
from agent.routes.planner.tables.wording import Wording
from retriever.lexicon.words import DETERMINERS, PREPOSITIONS, QUESTION_WORDS, word_set

_OPENERS = word_set("and but now only just also same ok okay so then")
_FILLER = _OPENERS | word_set(
    "right directly instead about please again thing one ones show break broken split group grouped per"
)
_DENIALS = word_set("not without except excluding exclude outside")
_ONE = word_set("he him his she her hers it its")
_SEVERAL = word_set("those these them they their")
_WAYS = {"after": "next", "next": "next", "before": "previous"}
_MOST_NAMED = 50


@dataclass(frozen=True)
class Last:
    """The reading that was last answered."""

    steps: Steps
    wording: Wording
    confidence: float
    run: Callable[[], Sequence[str]]

    @cached_property
    def answers(self) -> Sequence[str]:
        return list(dict.fromkeys(self.run()))

    @cached_property
    def shown(self) -> Field | None:
        """The column of the answers, if they are names."""
        own: object = self.steps[0].args[0]
        match own:
            case Action("name-of", (Field() as key,)) if key.reference:
                own = key.reference.target.label
        return own if isinstance(own, Field) and own.column.type == "text" else None

    def referent(self) -> tuple[Field, str] | None:
        """The one thing that "she" or "it" means: the answer, or else what the question was about."""
        values = [
            (step.args[1], step.args[0])
            for step in self.steps
            if step.name == "where" or step.name in ANCHORS
        ]
        named = [
            (own, value.cells[own].values[0])
            for own, value in values
            if isinstance(own, Field) and isinstance(value, Mention) and own in value.cells
        ]
        named.sort(key=lambda one: (not one[0].is_label, one[0].column.role != "name"))
        is_attribute = (
            self.shown is not None
            and self.shown.column.role != "name"
            and bool(named)
            and named[0][0].is_label
        )
        if self.shown and not is_attribute:
            return (self.shown, self.answers[0]) if len(self.answers) == 1 else None
        return next(iter(named), None)


class Rewritten(NamedTuple):
    """A whole question in place of the follow-up, and the steps that its reading takes over."""

    text: str
    inherited: Steps = ()


class FollowUp:
    def __init__(self, linked: Linked) -> None:
        self._linked, self._words = linked, [token.word for token in linked.tokens]
        strong = [own for own in linked.mentions if own.score >= 0.3]
        headings = linked.ties[:, :, Tie.WORD].max(axis=0)
        strong = [own for own in strong if own.score == 1 or not headings[own.tokens].all()]
        self._values = [own for own in strong if not any(own.is_inside(other) for other in strong)]
        self._in_values = {at for own in self._values for at in own.tokens}
        for own in self._values:
            if own.time:
                self._in_values |= {
                    at for at, one in enumerate(linked.tokens) if own.time.start <= one.start < own.time.end
                }
        free = [(at, token) for at, token in enumerate(linked.tokens) if at not in self._in_values]
        self._rest = [at for at, token in free if token.content and token.word not in _FILLER | _DENIALS]
        self._free = {token.word for _, token in free}

    @cached_property
    def _pronoun(self) -> int | None:
        """One that nothing before it in the message can be the subject of."""
        for at, word in enumerate(self._words):
            is_dummy = word == "it" and {"long", "days", "time"} & set(self._words[:at])
            if word in _ONE | _SEVERAL and at not in self._in_values and not is_dummy:
                is_partitive = word in ("those", "these", "them") and self._words[at - 1] in ("of", "among")
                is_named = (
                    self._linked.claims[:, :at].any()
                    if word in _SEVERAL
                    else any(own.cells and own.last < at for own in self._values)
                )
                return at if is_partitive or not is_named else None
        return None

    @property
    def pronoun(self) -> str | None:
        return None if self._pronoun is None else self._words[self._pronoun]

    @property
    def may_lean(self) -> bool:
        """Whether the last answer may matter to what it asks."""
        is_led = self._is_opened or self._words[0] in PREPOSITIONS | _FILLER | {"top"}
        is_bare = all(self._words[at] in (*_WAYS, "many") for at in self._rest)
        return self._pronoun is not None or is_bare or (is_led and len(self._rest) <= 3)

    @property
    def _is_opened(self) -> bool:
        return self._words[0] in _OPENERS or self._words[:2] in (["what", "about"], ["how", "about"])

    @property
    def is_fragment(self) -> bool:
        """Whether it asks nothing by itself."""
        is_led = self._is_opened or self._words[0] in PREPOSITIONS | _DENIALS | {"per"}
        is_asking = bool(QUESTION_WORDS & self._free) and "about" not in self._words[:3]
        return (
            is_led
            and not is_asking
            and (not self._rest or (self._words[0] in ("by", "per") and len(self._rest) < 3))
        )

    @property
    def has_nobody(self) -> bool:
        """Whether all that it names is a "he" or "she"."""
        return self._pronoun is not None and self._words[self._pronoun] in _ONE and not self._values

    def edited(self, last: Last) -> Steps | None:
        """The last steps as a fragment changes them."""
        words = [self._words[at] for at in self._rest]
        if len(words) == 1 and words[0] in _WAYS and not self._values:
            return _beside(last, _WAYS[words[0]])
        if (
            words in (["many"], [])
            and not self._values
            and {"when", "many"} & self._free
            and self._pronoun is None
        ):
            return _asked_again(last, "many" in words)
        if QUESTION_WORDS & self._free and "about" not in self._words[:3]:
            return None
        steps: Steps | None = last.steps
        if words == ["top"] and len(self._values) == 1 and self._values[0].numbers:
            return _top(last.steps, self._values[0])
        if words and {"by", "per"} & self._free:
            is_led = all(
                word in _FILLER | PREPOSITIONS | DETERMINERS | {"it", "what", "how"}
                for word in self._words[: self._rest[0]]
            )
            steps = _regrouped(last.steps, key) if is_led and (key := self._column(last, True)) else None
        elif words:
            steps = (
                _remeasured(last.steps, key)
                if self._is_opened and isinstance(key := self._column(last, False), Field)
                else None
            )
        elif not self._values:
            return None
        earlier = steps or ()
        for value in self._values:
            steps = steps and _with_value(steps, earlier, value, bool(_DENIALS & self._free))
        return steps

    def _column(self, last: Last, is_key: bool) -> Node | None:
        """The column or period that all the remaining words name."""
        linked, tables = self._linked, tables_in(last.steps)
        if (
            is_key
            and len(self._rest) == 1
            and (word := self._words[self._rest[0]]) in PERIODS
            and (timed := _timed(tables))
        ):
            return Action(word, (timed.time,)) if timed.time else None
        found: dict[Field, tuple[float, bool]] = {}
        for own, at in linked.places.items():
            field = own.label if isinstance(own, Table) else own
            if (
                isinstance(field, Field)
                and field.table in tables[0].reachable
                and not field.reference
                and linked.claims[at, self._rest].all()
            ):
                found[field] = max(
                    found.get(field, (0, False)), (linked.strength(own), field.table in tables)
                )
        best = [own for own, worth in found.items() if worth == max(found.values())]
        return best[0] if len(best) == 1 else None

    def rewritten(self, last: Last) -> Rewritten | None:
        """None if the message stands alone."""
        text, tokens, at = self._linked.text, self._linked.tokens, self._pronoun
        if at is None:
            is_short = not self._values and len(self._rest) <= 2 and self._words[1:2] != ["many"]
            is_led = self._words[0] in PREPOSITIONS | {"and"} and bool(QUESTION_WORDS & self._free)
            return Rewritten(text, _selection(last)) if is_short and is_led else None
        word, following = self._words[at], tokens[at + 1 : at + 2]
        is_before_noun = bool(following) and following[0].content
        start = tokens[at].start
        if word in _ONE:
            if (referent := last.referent()) is None:
                return None
            name = referent[1] + "'s" * (word in ("his", "its", "hers") or (word == "her" and is_before_noun))
            return Rewritten(text[:start] + name + text[tokens[at].end :])
        is_determiner = (
            word in ("those", "these") and is_before_noun and bool(self._linked.claims[:, at + 1].any())
        )
        is_determiner = is_determiner and at + 1 not in self._in_values
        noun = "the" if is_determiner or word == "their" else _plural(last)
        if self._words[at - 2 : at] in (["many", "of"], ["which", "of"]):
            start = tokens[at - 1].start
        return Rewritten(text[:start] + noun + text[tokens[at].end :], _selection(last))


def with_inherited(steps: Steps, inherited: Steps) -> Steps:
    """Outputs and tests go before any scope."""
    is_ranked = any(step.name in RANKINGS for step in steps)
    new = [
        own
        for own in inherited
        if (own not in steps or own.name == "or") and not (is_ranked and own.name in (*RANKINGS, "take"))
    ]
    (main, scoped), (more, more_scoped) = _split(steps), _split(tuple(new))
    return (*in_order([*main, *more]), *scoped, *more_scoped)


def _split(steps: Steps) -> tuple[Steps, Steps]:
    at = next((at for at, step in enumerate(steps) if step.name in SCOPES), len(steps))
    return steps[:at], steps[at:]


def _plural(last: Last) -> str:
    own = last.steps[0].args[0]
    own = own.args[0] if isinstance(own, Action) and own.name == "distinct" else own
    is_named = isinstance(own, Field) and own.column.type == "text" and own.words[-1:] != ("name",)
    words = own.words if is_named and isinstance(own, Field) else tables_in(last.steps)[0].noun
    return " ".join(words) + "s"


def _selection(last: Last) -> Steps:
    """The steps that choose the rows which the last answer was about. Ranked things are named outright."""
    steps = tuple(step for step in last.steps if step.name not in (*OUTPUTS, *SORTINGS, "part"))
    if not any(step.name in (*RANKINGS, "having") for step in steps):
        return tuple(step for step in steps if step.name != "per")
    if last.shown is None or last.shown.parts or not 0 < len(last.answers) <= _MOST_NAMED:
        return steps
    named = Mention(
        0, 0, ", ".join(last.answers), "the last answer", {last.shown: Cells(tuple(last.answers), 1, "exact")}
    )
    tests = (step for step in steps if step.name in (*TESTS, *ANCHORS, *SCOPES, "or", "current"))
    return (Action("where", (named, last.shown, Action("="))), *tests)


def _timed(tables: Sequence[Table]) -> Table | None:
    near = [own for table in tables for own in table.neighbours if own.time]
    return next((own for own in tables if own.time), near[0] if len(set(near)) == 1 else None)


def _is_about_time(step: Action) -> bool:
    value = step.args[0] if step.args else None
    return step.name == "current" or (step.name == "where" and isinstance(value, Mention) and value.is_time)


def _beside(last: Last, way: str) -> Steps | None:
    """ "And after her?" """
    if (referent := last.referent()) is None or referent[0] is not last.shown:
        return None
    field, name = referent
    parts = (
        dict(zip((field.parts[0], field.parts[-1]), name.rsplit(" ", 1), strict=False)) if field.parts else {}
    )
    value = Mention(0, 0, name, "the last answer", {field: Cells((name,), 1, "exact")}, name_parts=parts)
    kept = [
        own for own in last.steps if own.name not in (*RANKINGS, *ANCHORS, "take") and not _is_about_time(own)
    ]
    timed = [Action("with", (own,)) for own in tables_in(last.steps) if own not in tables_in(kept)]
    return (*kept, *timed, Action(way, (value, field)))


def _asked_again(last: Last, is_count: bool) -> Steps | None:
    """ "When?" or "How many?" """
    table = _timed(tables_in(last.steps)) or tables_in(last.steps)[0]
    if is_count:
        return with_inherited(
            (
                Action(
                    "show", (Action("distinct", (last.shown,)) if last.shown else Action("count", (table,)),)
                ),
            ),
            _selection(last),
        )
    asked = Action("when", (table,)) if table.has_intervals else table.time and Action("show", (table.time,))
    return with_inherited((asked,), _selection(last)) if asked and not is_measure(last.steps[0]) else None


def _top(steps: Steps, count: Mention) -> Steps | None:
    measure = next((step.args[0] for step in steps if step.name == "show" and is_measure(step)), None)
    ranking = (
        []
        if any(step.name in RANKINGS for step in steps)
        else [Action("top", (measure,))]
        if measure
        else None
    )
    if ranking is None:
        return None
    main, scoped = _split(tuple(step for step in steps if step.name != "take"))
    return (*in_order([*main, *ranking, Action("take", (count,))]), *scoped)


def _regrouped(steps: Steps, key: Node) -> Steps | None:
    if not any(map(is_measure, steps)):
        return None
    is_time = isinstance(key, Action) or (isinstance(key, Field) and key.is_time)
    kept = [
        own
        for own in steps
        if not (own.name in ("show", "per") and not is_measure(own)) and own.args[1:] != (key, Action("="))
    ]
    return (Action("show", (key,)), *(own for own in kept if not (is_time and own.name == "current")))


def _remeasured(steps: Steps, new: Field) -> Steps | None:
    """ "And profit?" swaps the measure. Another column is shown in place of the last."""
    asking = [step for step in steps if step.name in ("show", "top", "bottom")]
    measures = {own for own in flattened(asking) if isinstance(own, Field) and own.column.role == "measure"}
    if new.column.role == "measure" and len(measures) == 1:

        def swapped(node: Node) -> Node:
            return (
                Action(node.name, tuple(map(swapped, node.args)))
                if isinstance(node, Action)
                else new
                if node in measures
                else node
            )

        return tuple(
            Action(step.name, tuple(map(swapped, step.args))) if step in asking else step for step in steps
        )
    if any(map(is_measure, steps)):
        return _regrouped(steps, new) if new.column.role != "measure" and not is_measure(steps[0]) else None
    return (Action("show", (new,)), *(step for step in steps if step.name not in OUTPUTS))


def _with_value(steps: Steps, earlier: Steps, value: Mention, is_denied: bool) -> Steps | None:
    """It takes the place of the earlier values of its column, or else narrows the rows."""
    tables = tables_in(steps)
    valued = [
        step for step in steps if step in earlier and step.args[1:] and isinstance(step.args[0], Mention)
    ]
    best = max((cells.score for cells in value.cells.values()), default=0)
    columns = [
        own for own, cells in value.cells.items() if cells.score == best and own.table in tables[0].reachable
    ]
    if value.is_time:
        alike = [step for step in valued if _is_about_time(step) and fits(step.args[1], "tested", value)]  # type: ignore[arg-type]
    else:
        alike = [
            step
            for step in valued
            if step.args[1] in columns
            or (value.numbers and cast(Mention, step.args[0]).numbers and not columns)
        ]
    if len({step.args[1] for step in alike}) > 1 or (
        len(alike) > 1 and any(map(is_measure, steps)) and _contrasts(steps)
    ):
        return None
    if alike and not is_denied:
        old = alike[0]
        is_kept = old.name != "where" or (not value.is_time and old.args[2] != Action("!="))
        new = (
            Action(old.name, (value, *old.args[1:]))
            if is_kept
            else Action("where", (value, old.args[1], Action("=")))
        )
        return tuple(
            new if step is old else step
            for step in steps
            if step is old or (step not in alike and step.name != "or")
        )
    columns = [own for own in columns if own.table in tables] or columns
    timed = _timed(tables) if value.is_time else None
    tested = (
        timed
        if timed and timed.has_intervals and value.time
        else timed.time
        if timed
        else columns[0]
        if len(columns) == 1
        else None
    )
    if tested is None:
        return None
    kept = tuple(step for step in steps if not (value.is_time and step.name == "current"))
    return with_inherited(kept, (Action("where", (value, tested, Action("!=" if is_denied else "="))),))


def _contrasts(steps: Steps) -> bool:
    return not CONTRASTS.keys().isdisjoint(own for own in flattened(steps) if isinstance(own, str))
