"""A list -> its shares, and their figures."""
