"""The members of a class as a table: a row for each, and a column for each single-valued property."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from indices.errors import InputError
from indices.storage.arrays import Array
from indices.tables.derived import CodedColumn, DerivedTable, coded, derived_tables, free_names
from indices.tables.facts import facts_name
from indices.tables.schema import Column
from indices.tables.stored import StoredTable
from indices.tables.term_cells import text_cells, value_cells
from indices.terms import TermKind

if TYPE_CHECKING:
    from indices.index import Index


def class_tables(index: Index) -> dict[int, str]:
    """Each class's term, and the name of its table, which no other table has."""
    relations = [at for at, own in enumerate(index.profile.relations) if own.typing or own.subclass]
    classes = np.unique(index.facts.object[_pointing_at(index, relations, None)]).tolist()
    taken = [facts_name(index), *(table.name for table in index.tables)]
    return dict(zip(classes, free_names(map(index.terms.name, classes), taken, "class"), strict=True))


def members_table(index: Index, class_name: str) -> StoredTable:
    """What the table is like. SQL cannot read it before `load_members`."""
    return _members(index, class_name).stored


def load_members(index: Index, class_name: str) -> StoredTable:
    """Gives the table its two views. The class is named as in a plan, or by the name of its table."""
    return derived_tables(index).load(index, _members(index, class_name))


def load_class(index: Index, class_term: int, name: str) -> StoredTable:
    """As `load_members`, for an item of `class_tables`."""
    return derived_tables(index).load(index, _of_class(index, class_term, name))


def _members(index: Index, class_name: str) -> DerivedTable:
    index.need_facts("A table of a class's members")
    tables, terms = class_tables(index), index.terms
    found = [term for term in terms.find(class_name) if term in tables]
    found = found or [term for term, name in tables.items() if name == class_name]
    if not found:
        raise InputError(f"The graph has no class named {class_name!r}.")
    if len(found) > 1:
        keys = ", ".join(repr(terms.key(term)) for term in found)
        raise InputError(f"{len(found)} classes are named {class_name!r}. Use the id of one: {keys}.")
    return _of_class(index, found[0], tables[found[0]])


def _of_class(index: Index, class_term: int, name: str) -> DerivedTable:
    return derived_tables(index).get(name, lambda: _describe(index, class_term, name))


def _pointing_at(index: Index, relations: list[int], objects: Array | None) -> Array:
    return index.facts.match(None, relations, objects) if relations else np.empty(0, np.int64)


def _typings(index: Index, class_term: int) -> Array:
    """The rows of the facts that put something in the class, or in one below it."""
    profiles = list(enumerate(index.profile.relations))
    subclass = [relation for relation, profile in profiles if profile.subclass]
    classes = level = np.array([class_term])
    while len(level):
        level = np.setdiff1d(index.facts.subject[_pointing_at(index, subclass, level)], classes)
        classes = np.concatenate([classes, level])
    return _pointing_at(index, [relation for relation, profile in profiles if profile.typing], classes)


def _describe(index: Index, class_term: int, name: str) -> DerivedTable:
    facts, terms = index.facts, index.terms
    typings = _typings(index, class_term)
    typings = typings[np.argsort(facts.id[typings])]
    typings = typings[np.sort(np.unique(facts.subject[typings], return_index=True)[1])]
    members, positions = facts.subject[typings], np.arange(len(typings))
    keys, names = (text_cells(map(spell, members.tolist())) for spell in (terms.key, terms.name))
    columns = [
        CodedColumn(Column(name="id", type="text", role="identifier"), keys, positions),
        CodedColumn(Column(name="name", type="text", role="name"), names, positions),
    ]
    single, several = _properties(index, members)
    columns += [column for relation in single for column in _columns(index, relation, single[relation])]
    headings = free_names((column.column.name for column in columns), (), "property")
    columns = [
        CodedColumn(own.column.model_copy(update={"name": heading}), own.cells, own.codes)
        for own, heading in zip(columns, headings, strict=True)
    ]
    left_out = ", ".join(map(index.relations.name, several))
    notes = [f"left out of {name}, as a member has several values: {left_out}"] if several else []
    noun = terms.name(class_term)
    return DerivedTable(columns, typings, notes, name=name, noun=noun, key=("id",), label=("name",))


def single_valued(index: Index, members: Array) -> list[int]:
    """The relations that have a column in the table of these members, in the order of those."""
    return list(_properties(index, members)[0])


def _properties(index: Index, members: Array) -> tuple[dict[int, Array], list[int]]:
    """Each single-valued relation with its object for each member, or -1; and the other relations."""
    facts = index.facts
    position = np.full(len(index.terms), -1)
    position[members] = np.arange(len(members))
    rows = facts.match(members, None, None)
    rows = rows[np.argsort(facts.relation[rows], kind="stable")]
    relations, firsts = np.unique(facts.relation[rows], return_index=True)
    single, several = {}, []
    for relation, own in zip(relations.tolist(), np.split(rows, firsts[1:]), strict=False):
        owners, objects = position[facts.subject[own]], np.full(len(members), -1, np.int32)
        objects[owners] = facts.object[own]
        if (objects[owners] == facts.object[own]).all():
            single[relation] = objects
        else:
            several.append(relation)
    return single, several


def _columns(index: Index, relation: int, objects: Array) -> list[CodedColumn]:
    """The property's values and, where two of them have one name, their ids."""
    terms, name, kind = index.terms, index.relations.ref(relation), index.relations.value_kind(relation)
    distinct, codes = coded(objects, objects >= 0)
    ids = distinct.tolist()
    if kind == TermKind.NUMBER:
        return [
            CodedColumn(
                Column(name=name, type="number", role="measure"), value_cells(terms, ids, kind), codes
            )
        ]
    if kind == TermKind.TIME:
        return [
            CodedColumn(Column(name=name, type="time", role="time"), value_cells(terms, ids, kind), codes)
        ]
    names = [terms.name(term) for term in ids]
    column = Column(name=name, type="text", role="text" if kind == TermKind.TEXT else "category")
    columns = [CodedColumn(column, text_cells(names), codes)]
    if kind != TermKind.TEXT and len(set(names)) < len(names):
        column = Column(name=f"{name}_id", type="text", role="identifier")
        columns.append(CodedColumn(column, text_cells(map(terms.key, ids)), codes))
    return columns
