"""Each edit is a pure function from one project to the next."""
