"""Explanations, checks, measurements and worksheets, all as data."""
