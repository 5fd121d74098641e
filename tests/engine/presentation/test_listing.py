import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.core.formats import format_number
from engine.core.messages import Text
from engine.presentation.listing import Listing, display_width

COLUMNS = [("Name", "text"), ("Value", "number")]


@pytest.mark.parametrize(
    ("value", "hint", "text"),
    [
        (0.000123456, "number", "0.0001235"),
        (60.5057, "number", "60.51"),
        (1234567.8, "number", "1,234,568"),
        (1.5e-12, "number", "1.5e-12"),
        (-0.0001, "index", "0.000"),
        (241.43, "index", "241.4"),
        (0.8933, "percent", "89.3%"),
        (12000, "integer", "12,000"),
        (np.nan, "number", ""),
        (None, "index", ""),
        ("007", "number", "007"),
    ],
)
def test_numbers_as_people_read_them(value, hint, text):
    assert format_number(value, hint) == text


@given(st.floats(-1e300, 1e300, allow_subnormal=False))
def test_a_number_keeps_four_digits(value):
    assert float(format_number(value).replace(",", "")) == pytest.approx(value, rel=5.1e-4, abs=0)


def test_cells_are_plain():
    rows = Listing.of("", COLUMNS, [(Text("stable"), np.float32(2)), (np.int64(1), np.inf)]).rows
    assert rows == (("stable", 2.0), (1, None))
    assert [type(cell) for cell in (*rows[0], rows[1][0])] == [str, float, int]


def test_text_lines_up_in_chinese_and_holds_no_control_characters():
    text = Listing.of("", COLUMNS, [("氯离子", 1.5), ("a\n\x1b[2J", 100)]).as_text()
    assert len(lines := text.splitlines()) == 4 and "\x1b" not in text
    assert len(set(map(display_width, lines))) == 1
