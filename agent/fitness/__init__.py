"""Tries a model on questions with known answers, to tell whether it is fit to lead."""
