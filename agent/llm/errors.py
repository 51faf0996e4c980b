"""What goes wrong with a model server, as opposed to what a model gets wrong."""


class ModelServerError(RuntimeError):
    """The server could not be reached or gave no usable response, even after retries."""

    def __init__(self, message: str, status: int | None = None, complaint: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.complaint = complaint
        """The server's own words, if it replied with an error."""
