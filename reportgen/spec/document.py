"""How the document looks, and what the authors add to it."""

from datetime import date as Date
from typing import Literal

from pydantic import Field

from .base import SpecPart


class DocumentSpec(SpecPart):
    """Layout, branding and the authors' own text."""

    layout: Literal["full", "journal", "regulatory"] = Field("full", description="The order of the sections.")
    page_size: Literal["A4", "Letter"] = Field("A4", description="The paper size.")
    date: Date | None = Field(None, description="The report's date. Declare it for byte-identical reruns.")
