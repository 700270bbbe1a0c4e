"""Computes runs exactly. How cells are stored and stepped does not leave this package."""
