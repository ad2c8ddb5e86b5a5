"""The report, as HTML or PDF."""
