"""Regression trees: one grower, and the pruning, leaves and ensembles built on it."""
