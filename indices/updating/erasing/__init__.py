"""Taking things, or whole versions, out of the history for good."""
