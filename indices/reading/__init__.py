"""Files as users give them, turned into the tables of a segment. Only building imports this."""
