"""Speed as ratios to baselines from the same run. `make bench` runs all of it."""
