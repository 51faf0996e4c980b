"""`serve --library`: a folder of indexes, which callers may build, sync and teach."""
