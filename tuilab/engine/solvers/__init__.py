"""Solvers. Those that iterate are generators of states, and `stopping.drive` decides when they end."""
