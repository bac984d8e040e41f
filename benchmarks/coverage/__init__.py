"""The coverage study: `python -m benchmarks.coverage`. Each `scenarios_*.py` here lists its `SCENARIOS`."""
