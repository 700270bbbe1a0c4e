import statistics
import time
from dataclasses import dataclass


@dataclass
class Result:
    what: str
    detail: str
    value: float
    unit: str = "×"
    at_least: float | None = None
    at_most: float | None = None

    @property
    def is_met(self):
        return (self.at_least or 0) <= self.value <= (self.at_most or float("inf"))

    def __str__(self):
        bound = f"≥ {self.at_least}" if self.at_least else f"≤ {self.at_most}" * bool(self.at_most)
        figure = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        verdict = "" if self.is_met else " MISSED"
        return f"| {self.what} | {self.detail} | {figure}{self.unit} | {bound}{verdict} |"


def timed(work):
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def median_time(work, repeats=3):
    return statistics.median(timed(work)[0] for _ in range(repeats))
