"""Every metric of every model in every cohort, with its curves."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen import catalogue
from reportgen.data.cohort import Study
from reportgen.results import Curve, Key
from reportgen.results.rows import analysis_for
from reportgen.tools.progress import progress

from .published import published_measures
from .recording import Recorded
from .scoring import scorers


def analyse(study: Study) -> Iterator[Recorded | Curve]:
    if source := study.spec.source:
        for (model, metric), measure in published_measures(study).items():
            analysis = analysis_for(catalogue.PERFORMANCE, metric)
            key = Key(analysis=analysis, cohort=source.name, model=model, metric=metric)
            yield Recorded(key, measure, counted=measure.n > 0)
    for scorer in progress(list(scorers(study)), "Performance"):
        for metric, measured in scorer.measure().items():
            yield scorer.record(catalogue.PERFORMANCE, measured, metric=metric)
        for metric, term, measured in scorer.details():
            yield scorer.record(catalogue.PERFORMANCE, measured, metric=metric, term=term)
        for curve in scorer.assessor.curves(scorer.sample()):
            yield replace(curve, cohort=scorer.cohort.name, model=scorer.model.name)
