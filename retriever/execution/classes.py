"""Terms chosen by the words of their name or by their class."""

from __future__ import annotations

import numpy as np

from indices.names import Names
from indices.text import fold
from retriever.execution.arrays import NOTHING, Ints, member, unique
from retriever.execution.resolving import term_ids
from retriever.execution.rows import FactRows
from retriever.execution.scope import Scope


def named(scope: Scope, text: str) -> Ints:
    return with_words(scope.index.names, text)


def with_words(names: Names, text: str) -> Ints:
    words = fold(text).split()
    entries = names.with_word(words[0]) if words else NOTHING
    for word in set(words[1:]):
        entries = entries[member(entries, names.with_word(word))]
    if len(words) > 1 and len(entries):
        entries = entries[[_in_order(words, names.folded[entry]) for entry in entries.tolist()]]
    return unique(names.term[entries])


def _in_order(words: list[str], name: str) -> bool:
    rest = iter(name.split())
    return all(word in rest for word in words)


def of_type(scope: Scope, name: str) -> Ints:
    return unique(_typings(scope, name)[0].subject)


def typing_facts(scope: Scope, name: str, members: Ints) -> list[FactRows]:
    """The facts that put the members in the class, and then each step up from their subclasses to it."""
    typings, *steps = _typings(scope, name)
    found = [typings[member(typings.subject, members)]]
    classes = unique(found[0].object)
    for step in reversed(steps):
        found.append(step[member(step.subject, classes)])
        classes = unique(np.concatenate([classes, found[-1].object]))
    return found


def _typings(scope: Scope, name: str) -> list[FactRows]:
    """The typing facts of a class and all below it, then the subclass facts level by level from the top."""
    profiles = list(enumerate(scope.index.profile.relations))
    typing = [relation for relation, profile in profiles if profile.typing]
    subclass = [relation for relation, profile in profiles if profile.subclass]
    classes = level = term_ids(scope.index, name)
    steps = []
    while len(level):
        scope.check_clock()
        step = _pointing_at(scope, subclass, level)
        steps.append(step[~member(step.subject, classes)])
        level = unique(steps[-1].subject)
        classes = unique(np.concatenate([classes, level]))
    return [_pointing_at(scope, typing, classes), *steps]


def _pointing_at(scope: Scope, relations: list[int], objects: Ints) -> FactRows:
    store = scope.index.facts
    return FactRows(store, store.match(None, relations, objects) if relations else NOTHING)
