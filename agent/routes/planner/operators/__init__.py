"""The steps that grow a clause. Each offers its candidates to a beam of its own."""
