"""A model folder -> results."""
