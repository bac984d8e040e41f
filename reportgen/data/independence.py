"""Refuses a study whose source and target share patients."""

import numpy as np
import pandas as pd

from reportgen.errors import InputError, Problem
from reportgen.spec import CohortSpec
from reportgen.tables import Table, fold

from .cases import id_frame
from .sources import Sources
from .values import refuse


def check_independent(sources: Sources, source: CohortSpec, target: CohortSpec) -> None:
    spec = sources.spec
    developed, tested = sources.cohort_rows(source)[0], sources.cohort_rows(target)[0]
    if sources.origin(source) == sources.origin(target) and np.isin(tested.lines, developed.lines).any():
        message = f"rows of {tested.name} are in both the source {source.name!r} and this target"
        remedy = "Give each cohort a `where` that picks its own rows."
        raise InputError(Problem(message, remedy, key=sources.key(target)))
    if spec.columns.patient and spec.ids != "cohort":
        shared = _patients(sources, tested).isin(_patients(sources, developed))
        message = f"a patient is in both the source {source.name!r} and the target {target.name!r}"
        remedy = "Remove them from one side. If the same id means different people, set `ids: cohort` or `ids: site`."
        refuse(tested, shared, spec.columns.patient, message, remedy)


def _patients(sources: Sources, table: Table) -> pd.MultiIndex:
    ids, site = id_frame(table, sources.spec), sources.spec.columns.site
    return pd.MultiIndex.from_arrays([ids[column].map(fold if column == site else str.lower) for column in ids])
