"""Designs of experiments: the runs to make before any model can guide them."""
