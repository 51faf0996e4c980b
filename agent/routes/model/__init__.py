"""A language model reads the question, calls tools, and names the query that answers it."""
