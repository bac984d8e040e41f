"""Refusal of tables past the limits."""

from reportgen import limits
from reportgen.errors import InputError, Problem


def check_size(name: str, *, size: int = 0, rows: int = 0, columns: int = 0) -> None:
    for found, most, unit in (
        (size, limits.TABLE_BYTES, "bytes when unpacked"),
        (rows, limits.TABLE_ROWS, "rows"),
        (columns, limits.TABLE_COLUMNS, "columns"),
        (rows * columns, limits.TABLE_BYTES // 8, "cells"),
    ):
        if found > most:
            remedy = "Save only the rows and columns that the study uses."
            raise InputError(Problem(f"the table has more than {most:,} {unit}", remedy, name))
