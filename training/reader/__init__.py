"""The trainers of the `read` route."""
