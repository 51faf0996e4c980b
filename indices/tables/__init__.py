"""Tables kept as tables: their schema, their typed rows, and the DuckDB files that hold them."""
