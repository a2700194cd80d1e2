"""From labelled names to a calibrated model."""
