"""Fits kept on disk, their predictions, and exports."""
