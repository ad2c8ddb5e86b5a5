"""Writing a project's journal, and reading it back."""
