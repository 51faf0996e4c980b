"""`tkgqa schema`."""

import tkgqa
from agent.terminal import options
from agent.terminal.output import say, show_json, write_data


def schema(directory: options.Directory, as_json: options.AsJson = False) -> None:
    """Print what each table means, as TOML that `index --schema` takes back."""
    from indices.tables.editing import to_toml
    from indices.tables.schema import TableSchema

    tables = tkgqa.open(directory).schema()
    if not tables:
        say(f"{directory} has no tables, only facts. `tkgqa info` describes them.", stderr=True)
    if as_json:
        show_json(tables)
    elif tables:
        write_data(to_toml([TableSchema.model_validate(table) for table in tables]))
