"""What cells mean as numbers, dates, levels and ids."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.errors import InputError
from reportgen.spec import TableFormat
from reportgen.tables import fold, from_frame, read_table


def column(cells, **format):
    return from_frame(pd.DataFrame({"x": cells}), "t", TableFormat(**format))


def levels(cells, **options):
    return [level if isinstance(level, str) else None for level in column(cells).categories("x", **options)]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["7%", "12,5 %", "0"], [0.07, 0.125, 0]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234", "0,5", "1.234,5"], [1234, 0.5, 1234.5]),
        (["1,234", "0.5", "1,234,567"], [1234, 0.5, 1234567]),
        (["1\xa0234,5", "1'000", "−2", "+.5", "1E-3", "2,5E-01"], [1234.5, 1000, -2, 0.5, 0.001, 0.25]),
        (["0.5", "0,25", "TRUE"], [0.5, 0.25, 1]),
        (["", "NA", "n/a", "NULL", ".", "-", "#N/A", "NaN", "1"], [np.nan] * 8 + [1]),
    ],
)
def test_numbers(cells, numbers):
    np.testing.assert_equal(column(cells).numbers("x"), numbers)


@given(st.lists(st.floats(-1e50, 1e50), min_size=1), st.sampled_from(".,"))
def test_floats_come_back_exactly(values, mark):
    cells = [repr(value).replace(".", mark) for value in values]
    assert column(cells, decimal=mark).numbers("x").tolist() == values


@given(st.lists(st.text("0123456789.,-+/eE% '<aN٣²", max_size=8), min_size=1))
def test_any_cell_is_converted_or_refused(cells):
    table = column(cells)
    for convert in table.numbers, table.dates, table.categories, table.ids:
        try:
            assert len(convert("x")) == len(cells)
        except InputError as error:
            assert "t, row " in str(error)  # noqa: PT017


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["0.5", "<0.01"], r"(?s)row 2: column 'x': '<0.01' is a limit.*format\.missing"),
        (["1,234", "7"], r"(?s)'1,234' could hold a decimal mark.*format\.decimal"),
        (["12%", "15"], "'15' has no percent sign"),
        (["inf"], "not a number"),
        ([np.inf], "not a number"),
        (["1e999"], "not a number"),
    ],
)
def test_refused_numbers(cells, message):
    with pytest.raises(InputError, match=message):
        column(cells).numbers("x")


def test_the_spec_settles_numbers():
    assert column(["1,234"], decimal=",").numbers("x") == [1.234]
    assert column(["1,234"], decimal=".").numbers("x") == [1234]
    assert np.isnan(column([-99.0], missing=-99).numbers("x")).all()
    assert np.isnan(column(["<0.01"], missing="<0.01").numbers("x")).all()


def test_other_columns_settle_the_decimal_mark(tmp_path):
    (path := tmp_path / "t.csv").write_text("a;b;c\n1,234;1.234;0,5\n2,345;2.345;0,25\n")
    table = read_table(path, TableFormat())
    assert table.numbers("a").tolist() == [1.234, 2.345]
    with pytest.raises(InputError, match=r"format\.decimal"):
        table.numbers("b")


def test_the_whole_column_decides_but_only_the_taken_rows_can_be_faulty():
    first = np.array([0])
    assert column(["1,234", "0,5", "oops"]).take(first).numbers("x") == [1.234]
    assert column(["03/04/2021", "13/04/2021", "oops"]).take(first).dates("x") == ["2021-04-03"]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2021-03-14",
            "2021/3/14",
            "20210314",
            "14/03/2021",
            "3/14/21",
            "14.03.2021",
            "14-03-2021",
            "44269",
        ),
        *("14 March 2021", "14-Mar-21", "14MAR2021", "March 14th, 2021", "Sunday, 14 March 2021"),
        *("2021-03-14T23:30:00-05:00", "3/14/2021 1:05 PM", "14MAR2021:08:00:00"),
    ],
)
def test_dates(text):
    assert column([text, "NA"]).dates("x").tolist() == [pd.Timestamp(2021, 3, 14), pd.NaT]


def test_day_and_month_are_never_guessed():
    cells = ["03/02/2024", "04/02/2024", "05/03/2024"]
    with pytest.raises(InputError, match=r"(?s)row 1: .*day first or month first.*format\.date_format"):
        column(cells).dates("x")
    assert column(cells, date_format="%d/%m/%Y").dates("x").month.tolist() == [2, 2, 3]
    assert column([*cells, "03/13/2024"]).dates("x").month.tolist() == [3, 4, 5, 3]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["13/03/2024", "03/13/2024"], "some dates day first"),
        (["2021-02-30"], "not a date"),
        (["21-03-04"], "not a date"),
        (["25/03/2024", *(f"2024-0{month}-03" for month in range(1, 7))], "swapped"),
    ],
)
def test_refused_dates(cells, message):
    with pytest.raises(InputError, match=message):
        column(cells).dates("x")


def test_na_is_a_level_only_where_it_could_be_one():
    assert levels(["F", "M", "NA"]) == ["F", "M", None]
    assert levels(["YES", "NO", "NA"]) == ["YES", "NO", None]
    assert levels(["EU", "NA", ""]) == ["EU", "NA", None]
    assert levels(["Europe", "NA"], keep=["NA"]) == levels(["Europe", "NA"], site=True) == ["Europe", "NA"]
    assert column(["EU", "NA"], missing="NA").categories("x", site=True).isna().tolist() == [False, True]


@pytest.mark.parametrize(("other", "bmi", "is_missing"), [("AML", "NA", True), ("AML", "", False), ("EU", "NA", False)])
def test_na_is_missing_beside_abbreviations_if_the_file_writes_it_among_numbers(tmp_path, other, bmi, is_missing):
    (path := tmp_path / "t.csv").write_text(f"group,bmi\n{other},{bmi}\nNA,21.5\n")
    table = read_table(path, TableFormat(), ["group"])
    assert table.missing("group").tolist() == table.categories("group").isna().tolist() == [False, is_missing]
    assert list(table.categories("group", keep=["NA"])) == [other, "NA"]


def test_words_that_can_be_findings_stay_levels():
    assert levels(["None", "Mild", "Unknown", "-"]) == ["None", "Mild", "Unknown", None]
    assert levels(["+", "-"]) == ["+", "-"]


def test_codes():
    assert len({fold(code) for code in ("1", "1.0", "1,0", " TRUE", "wahr")}) == 1
    assert fold("Leeds.") == fold("Ｌｅｅｄｓ") == fold("leeds")
    distinct = ("7", "07", "007", "1.1", "1.10", "1", "1,000", "yes")
    assert len(set(map(fold, distinct))) == len(distinct)


@given(st.permutations(["site 10", "Site 2", "site  2 ", "Site 2", "10", "9.0"]))
def test_levels_do_not_depend_on_the_order_of_rows(cells):
    assert list(column(cells).categories("x").categories) == ["9", "10", "Site 2", "site 10"]


def test_ids():
    assert list(column([123456789012345.0, 7.0]).ids("x")) == ["123456789012345", "7"]
    assert list(column(["7.0", "8.0"]).ids("x")) == ["7", "8"]
    assert list(column(["a", "A", "NA"]).ids("x")) == ["a", "A", "NA"]
    with pytest.raises(InputError, match="rounded"):
        column(["1.23457E+11"]).ids("x")


def test_a_renamed_column_hides_its_namesake():
    table = from_frame(pd.DataFrame({"a": [1], "b": [2]}), "t", TableFormat())
    assert table.renamed({"a": "b", "b": "a"}).numbers("a") == [2]
    assert not table.renamed({"a": "absent"}).has("a")


def test_which_columns_are_numeric():
    assert column(["1", "1.234,5", "12 %", "NA"]).is_numeric("x")
    assert column(["0.5", "0.7", "0.9", "<0.01"]).is_numeric("x")
    assert not any(column([cell]).is_numeric("x") for cell in ("007", "01.02.2021", "<50", "50-65"))


@pytest.mark.parametrize(
    "cells",
    [np.float16([0.5, 1]), pd.arrays.SparseArray([0.5, 1]), pd.Categorical([0.5, 1]), [b"0.5", b"1"], ["0.5", 1]],
)
def test_columns_of_any_type(cells):
    assert column(cells).numbers("x").tolist() == [0.5, 1]
    assert levels(cells) == ["0.5", "1"]


def test_one_currency_and_full_width_digits():
    assert column(["$1,234.50", "-$2.25", "０.５", "3"]).numbers("x").tolist() == [1234.5, -2.25, 0.5, 3]
    with pytest.raises(InputError, match="has a unit"):
        column(["$1.50", "€2.25"]).numbers("x")


def test_many_numbers_with_a_unit_are_a_measurement_and_a_few_are_levels():
    weights = column([f"{kilos} kg" for kilos in range(50, 90)])
    assert (weights.is_numeric("x"), column(["5 mg", "10 mg"]).is_numeric("x")) == (True, False)
    with pytest.raises(InputError, match="has a unit, like every cell"):
        weights.numbers("x")


@pytest.mark.parametrize(
    ("start", "step", "code", "is_refused"),
    [(18, 2, 999, True), (18, 40, -9, True), (-5, 1, -99, True), (18, 40, 999, False), (-8, 1, -9, False)],
)
def test_a_code_for_no_value_is_not_taken_for_a_measurement(start, step, code, is_refused):
    cells = [*range(start, start + 20 * step, step), code]
    if is_refused:
        with pytest.raises(InputError, match=f"row 21.*{code} lies far"):
            column(cells).measurements("x")
    assert column(cells, genuine=[code] * is_refused).measurements("x").tolist() == cells
    assert np.isnan(column(cells, missing=[code]).measurements("x")[-1])


@pytest.mark.parametrize("code", [-9, 999])
def test_a_code_for_no_value_is_seen_among_zeros_and_ones(code):
    with pytest.raises(InputError, match=f"{code} lies far"):
        column([0, 1] * 5 + [code]).measurements("x")


def test_a_missing_code_can_be_kept_to_some_columns():
    format = TableFormat(missing=[999], missing_in=["BMI"])
    table = from_frame(pd.DataFrame({"bmi": [999], "days": [999]}), "t", format)
    assert np.isnan(table.numbers("bmi")[0])
    assert table.numbers("days")[0] == 999
