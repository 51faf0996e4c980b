"""What goes wrong with an endpoint, as opposed to what is wrong with a query."""


class EndpointError(RuntimeError):
    """The endpoint could not be reached or gave no usable response, even after retries."""
