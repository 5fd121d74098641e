import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.table.cells import CellType, parse, parse_all
from engine.table.table import Mark

NAN = math.nan


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [
        (" 12 ", 12, 12),
        ("+1.5", 1.5, NAN),
        ("−0,25", NAN, -0.25),
        ("１２．５", 12.5, NAN),
        (".5", 0.5, NAN),
        ("1,234", 1234, 1.234),
        ("0,234", NAN, 0.234),
        ("1,234.5", 1234.5, NAN),
        ("1.234.567", NAN, 1234567),
        ("1\xa0234,5", NAN, 1234.5),
        ("1'234.5", 1234.5, NAN),
        ("12,34,567", 1234567, NAN),
        ("12%", 0.12, 0.12),
        ("7,5 %", NAN, 0.075),
        ("$1,200.50", 1200.5, NAN),
        ("(3.5)", -3.5, NAN),
        ("3.5-", -3.5, NAN),
        ("1.5E-3", 0.0015, NAN),
        ("1.5×10⁻³", 0.0015, NAN),
        ("2×10^4", 20000, 20000),
        ("12.5*", 12.5, NAN),
        ("12.5 ± 0.3", 12.5, NAN),
        ("12.5²", 12.5, NAN),
    ],
)
def test_numbers(text, point, comma):
    parsed = parse(text)
    assert (parsed.type, parsed.mark) == (CellType.NUMBER, Mark.PLAIN)
    np.testing.assert_array_equal([parsed.point, parsed.comma], [point, comma])


@pytest.mark.parametrize("text", ["<0.01", "＜ 0.01", "≤0.01", "0.01L", "ND(0.01)", "ND<0.01"])
def test_values_below_a_limit(text):
    assert (parse(text).point, parse(text).mark) == (0.01, Mark.BELOW)


@pytest.mark.parametrize(
    ("cell_type", "texts"),
    [
        (CellType.GAP, ["NA", "n/a", "-", "——", "/", "?", "k. A.", "#DIV/0!", "…", "inf", "1e999"]),
        (CellType.UNDETECTED, ["ND", "n.d.", "BDL", "<LOD", "未检出"]),
        (
            CellType.DATE,
            ["2024-03-01", "1.3.2024", "3/1/24 10:30", "1 Mar 2024", "2024年3月", "10:30"],
        ),
        (CellType.TEXT, ["Na", "W12", "1.2.3", "1,23,4", "=1", "about 3"]),
        (CellType.QUANTITY, ["5 cm", "103 - 109", "1_000", "3a"]),
    ],
)
def test_other_cells(cell_type, texts):
    assert [parse(text).type for text in texts] == [cell_type] * len(texts)


@given(st.lists(st.from_regex(r" ?-?\d{0,4}[.,]?\d{0,4}(e-?\d)?", fullmatch=True) | st.text()))
def test_parsing_in_bulk_agrees_with_parsing_one_by_one(texts):
    parsed = parse_all(np.array(texts, object))
    for field in ("type", "point", "comma", "mark"):
        np.testing.assert_array_equal(
            getattr(parsed, field), [getattr(parse(t), field) for t in texts]
        )
