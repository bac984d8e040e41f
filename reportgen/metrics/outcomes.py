from .metric import Metric

OUTCOMES: tuple[Metric, ...] = ()
