"""Keys that settle what a table leaves ambiguous."""

from typing import Literal

from pydantic import Field

from .base import Code, Column, Several, SpecPart, Text, Whole


class TableFormat(SpecPart):
    """How to read a table. A key is needed only where an error message asks for it."""

    sheet: Text | None = Field(None, description="The sheet of a workbook, or the data set of a SAS transport file.")
    header_row: Whole | None = Field(None, ge=1, description="The line that holds the column names.")
    first_row: Whole | None = Field(None, ge=2, description="The first line of data, below a row of units.")
    last_row: Whole | None = Field(None, ge=2, description="The last line of data, above totals or notes.")
    separator: Literal[",", ";", "|", "tab", "space"] | None = Field(
        None, description="What stands between the cells of a text file."
    )
    row_names: bool = Field(False, description="True if the header has no cell for the first column, as R writes it.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark, which settles 1,234 and 1.234.")
    encoding: Text | None = Field(None, description="The text encoding, such as cp1251.")
    date_format: Text | None = Field(None, description="How dates are written, such as %d/%m/%Y.")
    missing: Several[Code] = Field((), description="Further codes that mean a missing value, such as -99.")
    missing_in: Several[Column] = Field((), description="The columns for which `missing` holds, if not for all.")
    genuine: Several[Code] = Field((), description="Numbers such as 999 that are real values, not codes for none.")
    by_code: Several[Column] = Field((), description="Columns of a Stata or SPSS file whose value labels are ignored.")
