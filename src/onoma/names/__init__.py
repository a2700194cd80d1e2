"""A typed name -> arrays."""
