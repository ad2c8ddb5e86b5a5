"""Borrowing from related rows: y = a + ρ f + δ, where f is the model of those rows."""
