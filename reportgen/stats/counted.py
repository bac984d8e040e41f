from .confusion import Confusion as CountedTable

__all__ = ["CountedTable"]
