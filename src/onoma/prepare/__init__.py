"""Labelled rows -> the rows that a model trains on: normalize, split, enrich."""
