"""Parquet, SAS, Stata and SPSS files."""

import io
import re
from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from reportgen.errors import InputError, Problem, listing, suggestion
from reportgen.spec import TableFormat
from reportgen.tools.codes import fold, fold_header

from .column import Column
from .frames import arrow_frame, frame_columns
from .grid import names_found
from .labels import Labels
from .refusals import Ambiguity, check_size
from .stored_dates import as_displayed

STATISTICAL = {
    ".xpt": ("SAS", "SAS transport file", "read_xport"),
    ".sas7bdat": ("SAS", "SAS file", "read_sas7bdat"),
    ".dta": ("Stata", "Stata file", "read_dta"),
    ".sav": ("SPSS", "SPSS file", "read_sav"),
    ".zsav": ("SPSS", "SPSS file", "read_sav"),
}
_MEMBER = re.compile(rb"HEADER RECORD\*{7}MEMB(?:ER|V8)  HEADER RECORD!{7}")
_RECORD_BYTES = 80
# Stata records UTF-8 from its format 118 on. Earlier files do not say what they hold.
_UNICODE_STATA = re.compile(rb"<stata_dta><header><release>(?!117)")
_EVERY_BYTE = "ISO-8859-1"


def read_parquet(raw: bytes, name: str, format: TableFormat) -> tuple[list[Column], str]:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(io.BytesIO(raw))
    about = file.metadata
    size = sum(about.row_group(place).total_byte_size for place in range(about.num_row_groups))
    check_size(name, size=size, rows=about.num_rows, columns=about.num_columns)
    return frame_columns(arrow_frame(file.read()), name, format, {}), "Parquet file"


def read_statistical(
    raw: bytes, suffix: str, name: str, format: TableFormat, expected: Collection[str]
) -> tuple[list[Column], str]:
    import pyreadstat

    program, reading, reader = STATISTICAL[suffix]
    read = getattr(pyreadstat, reader)
    # A transport file names no encoding. Its bytes are passed through, so that an unused column cannot stop it.
    as_bytes = suffix == ".xpt" and not format.encoding
    options = {"encoding": _EVERY_BYTE if as_bytes else format.encoding, "disable_datetime_conversion": True}
    try:
        if suffix == ".xpt":
            raw, data_set = _one_data_set(raw, name, format, expected)
            reading += f", data set {data_set!r}" if data_set else ""
        _, about = read(io.BytesIO(raw), metadataonly=True, **options)
        check_size(name, rows=about.number_rows or 0, columns=about.number_columns)
        frame, about = read(io.BytesIO(raw), **options)
    except UnicodeError:
        remedy = "Give its encoding, such as cp1252, as the cohort's `format.encoding`."
        raise InputError(Problem("the file's text is not in the encoding that it names", remedy, name)) from None
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(str(error)) from None
    cases = {}
    for header, values in frame.items():
        kind = about.readstat_variable_types[header]
        if kind == "string":
            cases[header] = values.str.encode(_EVERY_BYTE) if as_bytes else values
        else:
            # Stata's single-precision 0.7 must not become 0.699999988, which is below a threshold of 0.7.
            exact = values.astype("float32") if kind == "float" else values
            cases[header] = as_displayed(exact, program, about.original_variable_types[header] or "")
    by_code = set(map(fold_header, format.by_code))
    labels = {
        column: Labels({fold(str(code)): str(label) for code, label in pairs.items()})
        for column, pairs in about.variable_value_labels.items()
        if fold_header(column) not in by_code
    }
    columns = frame_columns(pd.DataFrame(cases), name, format, labels)
    if program == "Stata" and not format.encoding and not _UNICODE_STATA.match(raw):
        origin = replace(columns[0].origin, encoding_assumed=True)
        columns = [replace(column, origin=origin) for column in columns]
    return columns, reading


def _one_data_set(raw: bytes, name: str, format: TableFormat, expected: Collection[str]) -> tuple[bytes, str]:
    """A transport file of one of the data sets. ReadStat would take the others for further rows of the first."""
    import pyreadstat

    starts = [found.start() for found in _MEMBER.finditer(raw) if found.start() % _RECORD_BYTES == 0]
    if len(starts) < 2 and not format.sheet:
        return raw, ""
    files: dict[str, bytes] = {}
    found = {}
    for start, end in zip(starts, [*starts[1:], len(raw)], strict=False):
        file = raw[: starts[0]] + raw[start:end]
        about = pyreadstat.read_xport(io.BytesIO(file), metadataonly=True, encoding=_EVERY_BYTE)[1]
        label = str(about.table_name)
        label = f"{label} ({len(files) + 1})" if label in files else label
        files[label], found[label] = file, names_found([about.column_names], expected)[0]
    if format.sheet:
        plausible = [label for label in files if fold_header(label) == fold_header(format.sheet)]
    else:
        plausible = [label for label in files if found[label] >= max(found.values()) / 2]
        plausible = [label for label in plausible if found[label] > 1] or plausible
    if not plausible:
        wanted = format.sheet or ""
        raise InputError(Problem(f"no data set is named {wanted!r}", suggestion(wanted, files), name))
    if len(plausible) > 1:
        remedy = f"Name it under the cohort, as in `format: {{sheet: {plausible[0]}}}`."
        problem = Problem(f"the table could be any of the data sets {listing(plausible)}", remedy, name)
        raise Ambiguity(problem, "Which data set holds the cases?", "sheet", {label: label for label in plausible})
    return files[plausible[0]], plausible[0]
