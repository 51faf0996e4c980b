"""The tables of a database, with the types and keys that it declares."""
