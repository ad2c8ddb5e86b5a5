"""What the widgets share: the document, the selection, results and the workers."""
