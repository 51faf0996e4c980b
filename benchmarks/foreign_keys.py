"""Finding undeclared foreign keys: python benchmarks/foreign_keys.py DATA [--part train] [--list]

Each Spider database is typed with its primary and foreign keys hidden. Those that are found are compared with
the declared ones of one column. A true key that the database does not declare counts as false.
"""

import argparse
import gzip
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

from indices.options import BuildOptions
from indices.progress import silent
from indices.reading.problems import Problems
from indices.tables.finding.sources import find_sources
from indices.tables.inference.tables import type_tables


def foreign_keys(raws):
    return {
        (table.schema.name, *link.columns, link.table, *link.references)
        for table in type_tables(raws, BuildOptions())
        for link in table.schema.foreign_keys
        if len(link.columns) == 1
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", default="dev")
    parser.add_argument("--list", action="store_true", help="Print each false and missed key.")
    arguments = parser.parse_args()
    folder = arguments.data / "spider"
    with gzip.open(folder / f"{arguments.part}.jsonl.gz") as file:
        databases = sorted({json.loads(line)["source"] for line in file})
    counts = Counter()
    for database in databases:
        raws = find_sources([folder / database], BuildOptions(), Problems(), silent).tables
        declared = {
            (raw.name, *link.columns, link.table, *link.references)
            for raw in raws
            for link in raw.declared_foreign_keys
            if len(link.columns) == 1
        }
        found = foreign_keys([replace(raw, declared_key=(), declared_foreign_keys=()) for raw in raws])
        counts.update(declared=len(declared), found=len(found), right=len(found & declared))
        for key in sorted(found ^ declared) if arguments.list else ():
            print("false" if key in found else "missed", database, *key)
    precision, recall = (counts["right"] / counts[total] for total in ("found", "declared"))
    print(f"{len(databases)} databases, {dict(counts)}, precision {precision:.3f}, recall {recall:.3f}")


if __name__ == "__main__":
    main()
