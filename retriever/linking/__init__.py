"""Finding the entities and relations that a question may mention, with the signals for each."""
