"""The temporal knowledge base of SHRA (Liu et al.): facts grouped by triple, in words, as vectors."""
