import datetime as dt
from collections import defaultdict

import numpy as np
import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from msgspec.structs import replace
from python_calamine import CalamineWorkbook

from engine.core.progress import UNWATCHED
from engine.files.workbook.cells import storable, storable_column, storables, text_width, wrapped
from engine.files.workbook.layout import number_format, table_sheet
from engine.files.workbook.parts import PLAIN, Band, CellStyle
from engine.files.workbook.writing import most_bytes, sheet_data, write_workbook


def round_trip(cells, path, dtype=object):
    column, shown = storable_column(np.array(cells, dtype))
    band = Band(
        (column, np.arange(len(cells), dtype=float)), (CellStyle(shown, "left"), CellStyle())
    )
    sheet = table_sheet("Worksheet", ["*", "=*"], [band])
    write_workbook(sheet, lambda: [replace(sheet, name="Copy")], path, UNWATCHED)
    with CalamineWorkbook.from_path(path) as book:
        header, *rows = book.get_sheet_by_index(1, load_merged_cells=False).to_python(
            empty_as_none=True
        )
    assert header == ["*", "=*"]
    return [row[0] for row in rows]


TEXTS = st.text(st.characters(exclude_categories=["Cs", "Cn"]), min_size=1)
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)


@given(st.lists(TEXTS | NUMBERS | st.none() | st.booleans(), min_size=1))
@example(
    [
        "=A1",
        "+1",
        "@x",
        "#N/A",
        " a ",
        "a\r\nb",
        "\x00\x1b",
        "_x0041_",
        "_x0041\x00",
        "#%b",
        "<v></v>",
        "<b>&",
        "007",
        0.1 + 0.2,
    ]
)
def test_cells_come_back_exactly(tmp_path, cells):
    assert round_trip(cells, tmp_path / "a.xlsx") == cells


@pytest.mark.parametrize(
    "cells",
    [
        [dt.date(2024, 2, 29), None, "soon"],
        [dt.datetime(2024, 2, 29, 13, 5, 7), dt.date(1900, 3, 1)],
        [dt.date(2024, 2, 29), 7.5, dt.datetime(2024, 2, 29, 13, 5)],
        [dt.timedelta(hours=30), None],
        [dt.time(13, 30), "noon"],
    ],
)
def test_dates_stay_dates(tmp_path, cells):
    assert round_trip(cells, tmp_path / "a.xlsx") == cells


def test_what_excel_cannot_hold_becomes_text(tmp_path):
    zoned = dt.datetime(2024, 1, 2, 3, tzinfo=dt.UTC)
    cells = [110101199003071234, dt.date(1850, 1, 2), zoned, np.inf, "a\ud800\uffff", "x" * 40_000]
    expected = ["110101199003071234", "1850-01-02", str(zoned), "inf", "a��", "x" * 32_766 + "…"]
    assert round_trip(cells, tmp_path / "a.xlsx") == expected


def test_a_long_number_is_not_shown_as_a_power_of_ten(tmp_path):
    round_trip([13800138000123.0], tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx")["Worksheet"]["A2"].number_format == "0"


def test_the_filter_spans_all_rows(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.files.workbook.writing.CELLS_AT_ONCE", 14)
    cells = [f"W{k}" for k in range(450)]
    assert round_trip(cells, tmp_path / "a.xlsx") == cells
    assert openpyxl.load_workbook(tmp_path / "a.xlsx")["Worksheet"].auto_filter.ref == "A1:B451"


@given(st.lists(st.floats(allow_infinity=False), min_size=1))
def test_a_column_of_numbers_keeps_every_digit_and_gap(tmp_path, numbers):
    expected = [None if np.isnan(number) else number for number in numbers]
    assert round_trip(numbers, tmp_path / "a.xlsx", float) == expected


@pytest.mark.parametrize("cell", [-1.2345678901234567e-100, "\x01" * 50, "😀", True])
def test_a_sheet_is_no_larger_than_foreseen(cell):
    sheet = table_sheet("Worksheet", ["a"], [Band((storables([cell] * 99),), (PLAIN,))])
    written = sheet_data(sheet, defaultdict(lambda: 999), UNWATCHED)
    assert sum(map(len, written)) <= most_bytes(sheet)


def test_a_sheet_past_the_limit_of_a_plain_zip_is_written(tmp_path, monkeypatch):
    for module in ("zipfile", "engine.files.workbook.writing"):
        monkeypatch.setattr(f"{module}.ZIP64_LIMIT", 50_000)
    assert round_trip(["x" * 30_000] * 2, tmp_path / "a.xlsx") == ["x" * 30_000] * 2


def test_long_text_is_cut_by_excels_count():
    assert len(storable("😀" * 20_000).encode("utf-16-le")) <= 2 * 32_767


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([5.006, 6.85], "#,##0.000"),
        ([1234.5, 9876.5, None], "#,##0"),
        ([1e9 + 0.25, 1e9 + 0.5], "#,##0.00"),
        ([3e-12, 5e-12], "0.000E+00"),
        ([0, None], "0"),
    ],
)
def test_numbers_show_the_digits_that_matter(values, shown):
    assert number_format(values) == shown


@given(st.text("ab W.聚类", max_size=200), st.integers(4, 40))
def test_wrapping_loses_nothing_and_fits(text, width):
    lines = wrapped(text, width)
    assert "".join(lines) == text
    assert all(text_width(line.rstrip()) <= width + 1e-9 for line in lines)
