"""Keys that settle what a table leaves ambiguous."""

from typing import Literal

from pydantic import Field

from .base import Code, Several, SpecPart, Text, Whole


class TableFormat(SpecPart):
    """How to read a table. A key is needed only where an error message asks for it."""

    sheet: Text | None = Field(None, description="The sheet of a workbook that holds the table.")
    header_row: Whole | None = Field(None, ge=1, description="The line that holds the column names.")
    separator: str | None = Field(None, description="The character between the cells of a text file.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    encoding: Text | None = Field(None, description="The text encoding, such as cp1251.")
    date_format: Text | None = Field(None, description="How dates are written, such as %d/%m/%Y.")
    missing: Several[Code] = Field((), description="Further codes that mean a missing value, such as -99.")
