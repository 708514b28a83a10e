"""Experiments ranked against one another: every model on one problem, or a grid of settings."""

from tuilab.contests.board import Board, Entry, Standing
from tuilab.contests.comparing import compare, comparison
from tuilab.contests.sweeping import sweep

__all__ = ["Board", "Entry", "Standing", "compare", "comparison", "sweep"]
