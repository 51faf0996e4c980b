"""Checks a plan or query against its question. It refuses only what is provably unfaithful."""
