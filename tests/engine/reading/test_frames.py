"""Arrays and DataFrames."""

import numpy as np
import pandas as pd
import pytest

from engine.core.messages import InputError
from engine.reading import table_from


def test_an_array_is_taken_as_it_is():
    data = np.column_stack([np.arange(1.0, 31), np.full(30, -999), np.full(30, np.inf)])
    table = table_from(data)
    assert [(c.name, c.role) for c in table.columns] == [(name, "feature") for name in "123"]
    np.testing.assert_array_equal(np.column_stack([c.values for c in table.columns]), data)
    assert data.flags.writeable
    assert not table.columns[0].values.flags.writeable


@pytest.mark.parametrize(
    "data",
    [
        [1, None, 3],
        [[1], [np.nan], [3]],
        np.ma.masked_equal([1, 2, 3], 2),
        np.float32([1, np.nan, 3]),
        pd.Series([1, None, 3], dtype="Int64"),
        pd.DataFrame({"a": pd.array([1, None, 3], dtype="Int64")}),
        pd.DataFrame({"a": ["1", "n/a", 3]}),
    ],
)
def test_one_column_with_a_gap(data):
    (column,) = table_from(data).columns
    np.testing.assert_array_equal(column.values, [1, np.nan, 3])


@pytest.mark.parametrize("data", [[], [[1, 2], [3]], [["a"]], np.zeros((2, 2, 2)), [1j], 5, None])
def test_what_is_no_table_is_refused(data):
    with pytest.raises(InputError):
        table_from(data)


def test_a_frame_keeps_its_names_and_rows():
    frame = pd.DataFrame(
        {
            "name": ["a", "b", "c", "d", "e", "Total"],
            "id": [110101199003074518 + number for number in range(6)],
            "when": pd.date_range("2024-03-01", periods=6),
            " EC (µS/cm)": [1.5, 2.5, 3.5, 1.0, 2.0, 10.5],
            7: [4, 1, 9, 2, 2, 18],
            "class": pd.Categorical(["x", "y", "x", None, "y", "x"]),
            "wet": [True, False] * 3,
        }
    )
    before, table = frame.copy(), table_from(frame)
    assert [column.name for column in table.columns] == list(map(str, frame.columns))
    assert [column.name for column in table.with_role("feature")] == [" EC (µS/cm)", "7"]
    assert table.label.categories[1].tolist() == [0, 1, 0, -1, 1, 0]
    assert table.column("id").text(1) == "110101199003074519"
    assert (len(table), table.column("when").text(0)) == (6, "2024-03-01")
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("names", [["k", "x", "y", "w"], range(4)])
def test_a_frame_loses_no_column_that_is_not_named_as_something_else(names):
    values = np.column_stack([np.arange(30), np.random.default_rng(0).normal(size=(30, 3))])
    assert len(table_from(pd.DataFrame(values, columns=names)).with_role("feature")) == 4
