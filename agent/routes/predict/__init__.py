"""The predict route: likely answers where facts are missing. docs/predict.md describes it."""
