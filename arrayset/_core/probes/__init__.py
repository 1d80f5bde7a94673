"""The algorithms: the words of some members, at least one, become a `Probe` for other words."""
