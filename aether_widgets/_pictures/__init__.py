"""Fetches the steps that a view needs and has them drawn, as suspendable work."""

from aether_widgets._pictures.movies import (
    Film,
    every_slice,
    last_step_of_movie,
    sampled_steps,
    write_flight,
    write_movie,
    write_series,
)
from aether_widgets._pictures.scenes import read_scene, still_picture, tight_scene

__all__ = [
    "Film",
    "every_slice",
    "last_step_of_movie",
    "read_scene",
    "sampled_steps",
    "still_picture",
    "tight_scene",
    "write_flight",
    "write_movie",
    "write_series",
]
