"""Tables seen as a graph: the terms and facts that follow from the stored rows and their schema."""
