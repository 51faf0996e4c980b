"""Training isomorphism prediction."""
