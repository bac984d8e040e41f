"""The analysis plan: its sample sizes, its document and its lock."""

from .lock import plan_record

__all__ = ["plan_record"]
