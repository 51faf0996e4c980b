"""Invented tables, made from the descriptions in the corpus. corpus/tables/README.md has the format."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from random import Random

_STYLES: tuple[Callable[[list[str]], str], ...] = (
    lambda words: " ".join(words),
    lambda words: "_".join(words),
    lambda words: " ".join(map(str.capitalize, words)),
    lambda words: "".join(map(str.capitalize, words)),
)
_FILE_NAMES = ("data", "export_2024", "Sheet1", "report_v2", "dataset_final")
_HELD_OUT = " (held out)"
_FLAGS = (("yes", "no"), ("True", "False"), ("Y", "N"), ("TRUE", "FALSE"), ("1", "0"))


@dataclass
class ColumnSketch:
    names: list[str]
    """`~` marks one that is only spoken, and `!` one that is only a heading."""
    recipe: str
    heading: str = ""

    @property
    def variable(self) -> str:
        return self.names[0].lstrip("~!").replace(" ", "_")

    @property
    def phrases(self) -> list[str]:
        return [name.lstrip("~") for name in self.names if name[0] != "!"]


@dataclass
class TableSketch:
    nouns: list[str]
    rows: int
    per_group: int
    verbs: list[str]
    columns: list[ColumnSketch] = field(default_factory=list)
    file: str = ""

    @property
    def name(self) -> str:
        return self.nouns[0].replace(" ", "_")


@dataclass
class Domain:
    name: str
    is_held_out: bool = False
    tables: list[TableSketch] = field(default_factory=list)
    templates: list[str] = field(default_factory=list)


def lines_of(file: Path) -> Iterator[str]:
    return (line for line in file.read_text(encoding="utf-8").splitlines() if line.strip() and line[0] != "#")


def _listed(text: str) -> list[str]:
    return [own.strip() for own in text.split(",") if own.strip()]


def read_domains(file: Path) -> list[Domain]:
    domains: list[Domain] = []
    for line in lines_of(file):
        if line.startswith("= "):
            domains.append(Domain(line[2:].removesuffix(_HELD_OUT), line.endswith(_HELD_OUT)))
        elif line.startswith("table "):
            nouns, size, verbs = line.removeprefix("table ").split("|")
            groups, _, each = size.partition("x")
            domains[-1].tables.append(
                TableSketch(_listed(nouns), int(groups) * int(each or 1), int(each or 1), _listed(verbs))
            )
        elif line.startswith(" "):
            names, recipe = line.split("|")
            domains[-1].tables[-1].columns.append(ColumnSketch(_listed(names), recipe.strip()))
        else:
            domains[-1].templates.append(line)
    return domains


def write_tables(domain: Domain, variant: int, pools: dict[str, list[str]], folder: Path) -> list[Path]:
    """Gives each column its `heading`. Variants differ in their headings and rows."""
    random = Random(f"{domain.name} {variant}")
    style, files = random.choice(_STYLES), []
    folder.mkdir(parents=True, exist_ok=True)
    for table in domain.tables:
        cells: dict[str, list[str]] = {}
        for column in table.columns:
            written = [name.lstrip("!") for name in column.names if name[0] != "~"]
            column.heading = style(written[variant % len(written)].split())
            cells[column.variable] = _cells(column.recipe, table, domain, cells, pools, random)
        # A lone file is often named after nothing that its owner would say.
        is_renamed = len(domain.tables) == 1 and variant % 4 == 3
        table.file = random.choice(_FILE_NAMES) if is_renamed else table.name
        files.append(folder / f"{table.file}.csv")
        with files[-1].open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(
                [[own.heading for own in table.columns], *zip(*cells.values(), strict=True)]
            )
    return files


def _cells(
    recipe: str,
    table: TableSketch,
    domain: Domain,
    earlier: dict[str, list[str]],
    pools: dict[str, list[str]],
    random: Random,
) -> list[str]:
    count, each = table.rows, table.per_group
    if recipe.startswith("fixed "):
        groups = TableSketch(table.nouns, count // each, 1, [])
        return [
            own for own in _cells(recipe[6:], groups, domain, earlier, pools, random) for _ in range(each)
        ]
    if recipe.startswith("some "):
        return [
            own if random.random() < 0.7 else ""
            for own in _cells(recipe[5:], table, domain, earlier, pools, random)
        ]
    if recipe.startswith(":"):
        options = _listed(recipe[1:])
        return (options * count)[:count] if count <= len(options) else random.choices(options, k=count)
    kind, *args = recipe.split()
    low, high = (*(int(own) for own in args if re.fullmatch(r"-?\d+", own)), 0, 0)[:2]
    match kind:
        case "id":
            return [f"{args[0]}{1000 + at}" if args else str(at + 1) for at in range(count)]
        case "ref":
            rows = next(own.rows for own in domain.tables if own.name == args[0])
            return [str(random.randint(1, rows - rows // 6)) for _ in range(count)]
        case "flag":
            return random.choices(random.choice(_FLAGS), (3, 1), k=count)
        case "date" | "year":
            days = [
                date(low, 1, 1) + timedelta(random.randrange((high - low + 1) * 365)) for _ in range(count)
            ]
            days = sorted(days) if random.random() < 0.5 else days
            return [str(own) if kind == "date" else str(own.year) for own in days]
        case "after":
            return [
                str(date.fromisoformat(own) + timedelta(random.randint(low, high)))
                for own in earlier[args[0]]
            ]
        case "years":
            return [str(low + at % each * (high or 1)) for at in range(count)]
        case "months":
            return [f"{low + at % each // 12}-{at % each % 12 + 1:02}-28" for at in range(count)]
        case "days":
            return [str(date(low, 1, 1) + timedelta(at % each * (high or 1))) for at in range(count)]
        case "terms":
            step = (2024 - low) * 365 // each
            return [
                str(date(low, 1, 1) + timedelta(at % each * step + random.randrange(step - 30)))
                for at in range(count)
            ]
        case "until":
            return [earlier[args[0]][at + 1] if (at + 1) % each else "" for at in range(count)]
        case "flow" | "level" | "amount":
            places = 2 * ("cents" in args)
            return [f"{random.uniform(low, high):.{places}f}" for _ in range(count)]
    distinct: dict[str, None] = {}
    for _ in range(20 * count):
        distinct[
            re.sub(r"<(\w+)>", lambda slot: random.choice(pools[slot[1]]), random.choice(pools[kind]))
        ] = None
    options = list(distinct)[: low or count]
    return options if len(options) == count else random.choices(options, k=count)
