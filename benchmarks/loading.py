"""How many real sources load with no flags: python benchmarks/loading.py DATA [--describe]

A source that is not UTF-8 is tried again as Latin-1, and counted apart.
"""

import argparse
import gzip
import json
import tempfile
from collections import Counter
from pathlib import Path

from indices.errors import InputError
from indices.options import BuildOptions
from indices.progress import silent
from indices.sourcing import read_sources
from indices.tables.database import write_tables
from indices.tables.describing import describe


def sources(data):
    with gzip.open(data / "wtq" / "dev.jsonl.gz") as questions:
        wikipedia = {json.loads(line)["source"] for line in questions}
    return {
        "analyst": sorted((data / "analyst").glob("*/data")),
        "spider": sorted((data / "spider" / "sources").iterdir()),
        "wtq, dev": [data / "wtq" / name for name in sorted(wikipedia)],
    }


def load(source, is_described, encoding="utf-8"):
    try:
        content = read_sources([source], BuildOptions(encoding=encoding), silent)
    except InputError as error:
        if "--encoding" in str(error) and encoding == "utf-8":
            return f"{load(source, is_described, 'latin-1')} with --encoding"
        print(error)
        return "refused"
    with tempfile.TemporaryDirectory() as folder:
        stored = write_tables(Path(folder) / "rows.duckdb", content.tables)
    for table in stored if is_described else ():
        print("\n  ".join(describe(table)))
    return "taken for facts" if content.facts else "loaded"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--describe", action="store_true", help="print what each table was taken to be")
    arguments = parser.parse_args()
    for name, own in sources(arguments.data).items():
        outcomes = Counter(load(source, arguments.describe) for source in own)
        print(f"{name}: {len(own)} sources, {dict(outcomes)}", flush=True)


if __name__ == "__main__":
    main()
