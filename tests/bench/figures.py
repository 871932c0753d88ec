"""Timing, and printing a figure beside its baseline and its limit."""

import time

missed = []


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def show(name, value, unit, baseline=None, limit=None):
    """With a baseline, which is a name and a value, the limit is on the ratio."""
    figure = value / baseline[1] if baseline else value
    against = f" = {figure:.2f} x {baseline[0]} ({baseline[1]:.3f} {unit})" if baseline else ""
    verdict = "" if limit is None else f"  [limit {limit}: {'ok' if figure <= limit else 'MISSED'}]"
    print(f"{name:<34}{value:>9.3f} {unit}{against}{verdict}", flush=True)
    if limit is not None and figure > limit:
        missed.append(name)
