"""Checks on finished work: what moved between two runs, and whether a report matches its inputs."""

from .differences import Differences, diff
from .verification import Verification, verify

__all__ = ["Differences", "Verification", "diff", "verify"]
