"""`uv run --group benchmarks python -m tests.benchmarks [GROUP]...` prints each target's ratio."""
