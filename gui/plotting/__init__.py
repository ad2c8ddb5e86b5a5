"""Plots. Each is drawn once here, for the screen, image export and the report."""
