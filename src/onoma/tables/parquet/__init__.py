"""Parquet files, and folders of parts."""
