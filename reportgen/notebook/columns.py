"""Gathers lists, arrays and series into one table, without ever moving a row."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, Problem, suggestion
from reportgen.tables import as_pandas, fold_header

Values = Any
"""One value for each case: a list, a NumPy array, a tensor, a pandas or Polars series, or a column of `data`."""


def wrong_call(message: str, remedy: str) -> InputError:
    return InputError(Problem(message, remedy, "evaluate"))


@dataclass
class Columns:
    data: pd.DataFrame | None = None
    """Where a column that is given by its name is looked up."""
    _columns: dict[str, pd.Series] = field(default_factory=dict)
    _length: tuple[str, int] | None = None
    _index: tuple[str, pd.Index] | None = None

    @property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self._columns)

    def matrix(self, values: Values, argument: str) -> pd.DataFrame:
        """One column or several. A column has a name only if it came with one, and otherwise its position."""
        found = self._as_frame(values, argument)
        self._length = self._length or (argument, len(found))
        if len(found) != self._length[1]:
            remedy = "Give one value for each case, in the same order."
            if found.shape[1] == self._length[1]:
                remedy = "Give one row for each case: transpose it. Several models go in a dict, by name."
            raise wrong_call(
                f"`{argument}` has {len(found):,} rows, and `{self._length[0]}` {self._length[1]:,}", remedy
            )
        if isinstance(values, pd.Series | pd.DataFrame | str):
            self._index = self._index or (argument, found.index)
            if not found.index.equals(self._index[1]):
                first = self._index[0]
                remedy = (
                    f"To match them by label, pass `{argument}.loc[{first}.index]`. If they are in the same order, "
                    f"pass `{argument}.to_numpy()`."
                )
                raise wrong_call(f"the index of `{argument}` is not that of `{first}`", remedy)
        return found.reset_index(drop=True)

    def series(self, values: Values, argument: str) -> pd.Series:
        found = self.matrix(values, argument)
        if found.shape[1] != 1:
            remedy = "Give one value for each case."
            if argument == "outcome":
                remedy = (
                    "For one-hot classes, pass `outcome.argmax(axis=1)`. For several findings, call "
                    "`reportgen.run(spec, tables=frame)` with `outcomes` in the spec."
                )
            raise wrong_call(f"`{argument}` has {found.shape[1]} columns", remedy)
        return found.iloc[:, 0]

    def add(self, values: pd.Series, name: str, keep_own_name: bool = True) -> str:
        """The name under which the column now stands."""
        wanted = values.name if keep_own_name and isinstance(values.name, str) and values.name.strip() else name
        taken = {fold_header(header): column for header, column in self._columns.items()}
        name, number = wanted.strip(), 1
        while fold_header(name) in taken:
            if name in self._columns and values.equals(self._columns[name]):
                return name
            number += 1
            name = f"{wanted} {number}"
        self._columns[name] = values
        return name

    def add_named_in(self, keys: object) -> None:
        """Adds the columns of `data` that these keys of a spec name, as `features` and rules do."""
        if isinstance(keys, Mapping | list | tuple):
            for part in keys.items() if isinstance(keys, Mapping) else keys:
                self.add_named_in(part)
        elif isinstance(keys, str) and self.data is not None and keys in self.data and keys not in self._columns:
            self.add(self.series(keys, keys), keys)

    def _as_frame(self, values: Values, argument: str) -> pd.DataFrame:
        if isinstance(values, str):
            return self._looked_up(values, argument)
        if isinstance(values, pd.Series):
            return values.to_frame()
        if (frame := as_pandas(values)) is not None:
            return frame
        if hasattr(values, "to_frame") and (frame := as_pandas(values.to_frame())) is not None:
            return frame
        if hasattr(values, "predict") or callable(values):
            remedy = "Pass what it gives for the cases, as in `model.predict_proba(X)`."
            raise wrong_call(f"`{argument}` is a model or a function, not its output", remedy)
        if hasattr(values, "detach"):
            values = values.detach().cpu().numpy()
        if isinstance(values, Iterator):
            values = list(values)
        if (
            isinstance(values, Mapping | Set)
            or not hasattr(values, "__len__")
            or getattr(values, "ndim", 1) not in (1, 2)
        ):
            remedy = "Give a list, an array or a series with one value for each case."
            raise wrong_call(f"`{argument}` is a {type(values).__name__} of another shape than a column", remedy)
        if not len(values):
            raise wrong_call(f"`{argument}` is empty", "Give one value for each case.")
        # A list stays one, since NumPy would make text of every item beside one word.
        is_plain = isinstance(values, list | tuple | np.ndarray | pd.api.extensions.ExtensionArray)
        return pd.DataFrame(list(values) if isinstance(values, tuple) else values if is_plain else np.asarray(values))

    def _looked_up(self, name: str, argument: str) -> pd.DataFrame:
        if self.data is None:
            raise wrong_call(f"`{argument}` is the name {name!r}, and there is no table", "Add `data=frame`.")
        if name in self.data.columns:
            return self.data[[name]]
        if name in self.data.index.names:
            return self.data.index.to_frame()[[name]]
        raise wrong_call(f"`data` has no column {name!r}", suggestion(name, map(str, self.data.columns)))
