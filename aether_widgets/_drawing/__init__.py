"""Turns a grid and a view into pictures: a view picks a scene, which a figure or frame shows."""
