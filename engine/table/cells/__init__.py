"""From the text of cells to typed columns: the same for files, pasting and typing."""
