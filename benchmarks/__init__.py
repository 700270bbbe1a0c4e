"""Run with `python -m benchmarks`. Each figure is measured beside its baseline."""
