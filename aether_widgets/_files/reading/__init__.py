"""Finds the grid in a file as people save one. It tells what it leaves out, and asks in doubt.

Text and sheets both become `Rows` of coded cells. From there they go the same way, in `tables.py`.
"""
