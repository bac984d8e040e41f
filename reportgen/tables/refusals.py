"""Refusals that every kind of table shares."""

from reportgen.errors import InputError, Problem
from reportgen.spec import TableFormat
from reportgen.tools import limits

ROW_KEYS = ("header_row", "first_row", "last_row")
_BYTES_A_CELL = 8


class Ambiguity(InputError):
    """A problem that one answer settles: `choices` gives, for each answer, the value of `format.<key>`."""

    def __init__(self, problem: Problem, question: str, key: str, choices: dict[str, str]) -> None:
        super().__init__(problem)
        self.question, self.key, self.choices = question, key, choices


def check_size(name: str, *, size: int = 0, rows: int = 0, columns: int = 0) -> None:
    for found, most, unit in (
        (size, limits.TABLE_BYTES, "bytes when unpacked"),
        (rows, limits.TABLE_ROWS, "rows"),
        (columns, limits.TABLE_COLUMNS, "columns"),
        (rows * columns, limits.TABLE_BYTES // _BYTES_A_CELL, "cells"),
    ):
        if found > most:
            remedy = "Save only the rows and columns that the study uses."
            raise InputError(Problem(f"the table has more than {most:,} {unit}", remedy, name))


def check_settings(format: TableFormat, name: str, *usable: str) -> None:
    """Refuses a key of `format` that this kind of table has no use for."""
    for key, value in format:
        if value and key not in (*usable, "decimal", "date_format", "missing", "missing_in", "genuine"):
            raise InputError(Problem(f"`format.{key}` has no meaning for this kind of table", "Remove it.", name))


def no_rows(name: str) -> InputError:
    remedy = "Give a table with a row of column names, and below it one row for each case."
    return InputError(Problem("the table has no rows", remedy, name))
