"""The plan language: one typed tree with several back ends."""
