"""From a project to a dataset, from that to a validated model, and the store of results."""
