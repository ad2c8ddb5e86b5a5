"""Reading tables, writing exports, and the project file."""
