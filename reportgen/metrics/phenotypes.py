from .metric import Metric

PHENOTYPES: tuple[Metric, ...] = ()
