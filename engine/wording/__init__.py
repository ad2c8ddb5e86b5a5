"""Results as sentences and rows of text, so that window, command line and report agree."""
