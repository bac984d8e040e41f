from .metric import Metric

TRANSPORT: tuple[Metric, ...] = ()
