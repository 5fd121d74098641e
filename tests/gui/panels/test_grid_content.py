import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engine.core.messages import Text
from engine.table.table import Column, Kind, Role, SkippedRow, Table
from gui.panels.data.contents import data_fields
from gui.panels.grid.fields import short_text
from gui.panels.grid.model import Content, Sorting


def content_of(values, skipped=()):
    column = Column("x", 1, Kind.NUMBER, Role.FEATURE, np.array(values, float))
    others = tuple(SkippedRow(row, (0.0,), Text("no values")) for row in skipped)
    table = Table((column,), 2 * np.arange(1, len(values) + 1), skipped=others)
    return Content(table, tuple(data_fields(table)))


@given(st.lists(st.none() | st.integers(-3, 3), min_size=1, max_size=30), st.booleans())
def test_sorting_is_stable_and_puts_blanks_last(values, descending):
    lines = content_of(values).row_ids(None, Sorting(("data", "x"), descending))
    present = [row for row, value in enumerate(values) if value is not None]
    blank = [row for row, value in enumerate(values) if value is None]
    assert lines.tolist() == sorted(present, key=values.__getitem__, reverse=descending) + blank


@given(st.sets(st.integers(0, 6)))
def test_skipped_rows_stand_where_the_source_has_them(places):
    content = content_of(range(5), [2 * place + 1 for place in sorted(places)])
    numbers = [content.source_row(line) for line in content.row_ids(None, None)]
    assert numbers == sorted(numbers)
    assert len(numbers) == 5 + len(places)


@given(st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300))
def test_shortened_numbers_keep_their_value(number):
    assert abs(float(short_text(number)) - number) <= 1e-6 * abs(number)
