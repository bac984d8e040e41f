"""Tables as people save them. Cells stay as written until the spec asks for a conversion."""

from .codes import fold, fold_header
from .frames import from_frame
from .reading import read_table
from .table import Table
from .workbooks import SeveralSheets

__all__ = ["SeveralSheets", "Table", "fold", "fold_header", "from_frame", "read_table"]
