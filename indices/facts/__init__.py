"""Facts as sorted integer columns."""
