"""The parts of the `ngram` family, and how each is fitted."""
