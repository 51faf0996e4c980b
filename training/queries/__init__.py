"""The trainers of the `sparql` route: LLM4QA and UniQ-Gen."""
