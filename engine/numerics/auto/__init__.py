"""The Auto model: kernels that adapt to the table, tuned by marginal likelihood."""
