"""The `read` route, after SHRA (Liu et al.): a language model answers from retrieved facts."""
