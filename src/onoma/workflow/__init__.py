"""What joins the steps up: parameters, provenance, new projects and comparisons."""
