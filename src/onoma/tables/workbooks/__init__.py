"""Excel workbooks and their kin."""
