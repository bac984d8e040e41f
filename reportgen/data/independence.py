"""Refuses a study whose source and target share patients."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reportgen.errors import InputError, Problem
from reportgen.spec import CohortSpec, Spec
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
    # Without a patient's id, that of the examination is the only one there is.
    columns = [spec.columns.patient] if spec.columns.patient else spec.aggregate.by if spec.aggregate else ()
    if columns and spec.ids != "cohort":
        shared = _ids(spec, tested, columns).isin(_ids(spec, developed, columns))
        message = f"a patient is in both the source {source.name!r} and the target {target.name!r}"
        remedy = "Remove them from one side. If the same id means different people, set `ids: cohort` or `ids: site`."
        refuse(tested, shared, columns[0], message, remedy)


def _ids(spec: Spec, table: Table, columns: Sequence[str]) -> pd.MultiIndex:
    ids = id_frame(table, spec, columns)
    return pd.MultiIndex.from_arrays(
        [ids[column].map(fold if spec.is_site(column) else str.lower) for column in ids.columns]
    )
