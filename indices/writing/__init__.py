"""Writing tables to the files that a user names: CSV, Parquet and Excel."""
