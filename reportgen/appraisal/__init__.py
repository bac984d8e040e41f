"""Results in, verdicts out."""
