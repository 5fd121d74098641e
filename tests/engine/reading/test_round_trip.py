"""Random tables, written in random layouts and spellings, give the same numbers back."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core.messages import InputError
from engine.reading import read_again, read_table
from engine.reading.sources import bulk, delimited
from engine.table.table import Source

WIDE = str.maketrans("0123456789", "０１２３４５６７８９")
SPELLINGS = [
    lambda value: f"{value:.2f}",
    lambda value: f"{value:,.2f}",
    lambda value: f" {value:,.2f} ".replace(",", "\xa0").replace("-", "−"),
    lambda value: f"{value:.2f}".translate(WIDE),
    lambda value: f"{value:.10e}",
    lambda value: f"{value * 100:.1f}%",
]
TITLES = [["Survey of wells"], ["县域统计表"], ["Samples:", 12], ["Made by", "the laboratory"]]


@st.composite
def layouts(draw):
    """Rows of cells, the numbers in them, and whether the samples are in columns."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    height, width = draw(st.integers(6, 30)), draw(st.integers(3, 7))
    numbers = (random.normal(1, 1, (height, width)) * 10 ** random.uniform(1, 4, width)).round(2)
    gaps = random.random(numbers.shape) < draw(st.sampled_from([0, 0.1]))
    gaps[:, 0] = False
    numbers[gaps] = np.nan
    swap = str.maketrans(".,", ",.") if draw(st.booleans()) else {}
    spellings = [draw(st.sampled_from(SPELLINGS)) for _ in range(width)]
    gap = draw(st.sampled_from([None, "NA", "n/a", "-", "/", "k.A.", "#N/A"]))

    def cells(values):
        pairs = zip(values, spellings, strict=True)
        return [gap if np.isnan(v) else spell(v).translate(swap) for v, spell in pairs]

    body = [[f"W{index}", *cells(row)] for index, row in enumerate(numbers)]
    if total := draw(st.sampled_from([None, "Total", "合计", "Basin"])):
        body.insert(draw(st.sampled_from([0, height])), [total, *cells(np.nansum(numbers, 0))])
    names = draw(st.sampled_from(["abcdefg", range(2015, 2022), "甲乙丙丁戊己庚"]))
    header = [["Site", *names[:width]]] * draw(st.booleans())
    header += [[None, *["mg/L"] * width]] * (bool(header) and draw(st.booleans()))
    for _ in range(draw(st.integers(0, 2))):
        body.insert(draw(st.integers(0, len(body))), [None] * (width + 1))
    rows = header + body
    if transposed := draw(st.booleans()):
        rows = list(map(list, zip(*rows, strict=True)))
    if header and not transposed:
        rows = (
            draw(st.lists(st.sampled_from(TITLES), max_size=2)) + [[]] * draw(st.booleans()) + rows
        )
    rows += [[]] * draw(st.booleans()) + [["Note: invented values"]] * draw(st.booleans())
    margin = [None] * draw(st.integers(0, 2))
    return [[]] * draw(st.integers(0, 3)) + [margin + row for row in rows], numbers, transposed


def assert_same(table, numbers):
    features = np.column_stack([column.values for column in table.with_role("feature")])
    np.testing.assert_allclose(features, numbers, rtol=1e-12)


@settings(max_examples=200)
@given(layouts(), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_text_files(read_text, layout, separator, encoding):
    rows, numbers, transposed = layout
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    assert_same(read_text(text.getvalue().encode(encoding), transpose=transposed), numbers)


@settings(max_examples=60)
@given(layouts(), st.sampled_from(",;\t"))
def test_text_files_on_the_fast_path(read_text, layout, separator):
    rows, numbers, transposed = layout
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_BULK_BYTES", 0)
        patch.setattr(delimited, "_LONGEST_HEAD", 15)
        patch.setattr(bulk, "SHORTEST_HEAD", 15)
        assert_same(read_text(text.getvalue(), transpose=transposed), numbers)


@settings(max_examples=60)
@given(layouts())
def test_workbooks(workbook, options, layout):
    rows, numbers, transposed = layout
    assert_same(read_table(workbook(rows), options(transpose=transposed)), numbers)


CELLS = ["", "", "1", "2", "3", "2020", "0", "1.5", "2,5", "-999", "a", "Total", "NA", "ND", "<1"]
CELLS += [
    "mg/L",
    "(m)",
    "007",
    "x",
    "y",
    "id",
    "class",
    "1.2.2024",
    "LOD",
    "单位：吨",
    '"',
    "1e308",
]
CELLS += ["Parameter", "Value", "Unit", "Ca", "Agree", "Never", "±", "sd", "MM", "EU-27", "Mean"]


@settings(max_examples=400)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), max_size=5), max_size=9),
    st.booleans(),
    st.sampled_from(["auto", "auto", 0, 1, 2]),
)
def test_any_cells_give_a_sound_table_or_a_message(options, rows, transpose, header_rows):
    text = "\n".join(map("\t".join, rows))
    try:
        table = read_again(
            Source(pasted=text), options(transpose=transpose, header_rows=header_rows)
        )
    except InputError:
        return
    assert len({column.name for column in table.columns}) == len(table.columns) > 0
    assert all(len(column.values) == len(table) > 0 for column in table.columns)
    assert (np.diff(table.source_rows) > 0).all()
    assert all(notice.text for notice in table.notices)
