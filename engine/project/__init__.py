"""The table and every decision about it, as one frozen value."""
