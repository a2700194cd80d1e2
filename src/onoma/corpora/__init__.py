"""The corpora that the project can build for itself."""
