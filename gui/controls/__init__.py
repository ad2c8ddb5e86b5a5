"""The parts of the window around the table and the panes."""
