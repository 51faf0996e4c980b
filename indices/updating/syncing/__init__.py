"""Making an index match its sources as they are now."""
