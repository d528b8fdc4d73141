"""Measurements of the solver, each beside its baseline. Run them with `python -m benchmarks`."""
