"""SQL from a caller or a model: its guard, the worker that runs it, and its values as answers."""
