"""From a file of any supported kind to a table."""

import hashlib
from collections.abc import Collection
from pathlib import Path

from reportgen.errors import InputError, Problem
from reportgen.spec import TableFormat

from .delimited import read_delimited
from .grid import to_table
from .sizes import check_size
from .table import Table


def read_table(path: Path, format: TableFormat, expected: Collection[str] = (), name: str = "") -> Table:
    name = name or path.name
    try:
        check_size(name, size=path.stat().st_size)
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(
            Problem(f"the file cannot be read: {error.strerror}", "Check its path.", name)
        ) from None
    body, reading = read_delimited(raw, name, format, expected)
    return to_table(body, hashlib.sha256(raw).hexdigest(), reading)
