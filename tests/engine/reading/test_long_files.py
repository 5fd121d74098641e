"""Large files: the fast way reads what the plain way does, and a wait can be watched and ended."""

import time
from threading import Event

import numpy as np
import pytest
import python_calamine
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from engine.api import read
from engine.core.progress import Cancelled, Progress
from engine.reading.sources import bulk, delimited

MARKED = ["<0.5", "< 0.25", ">90", "≤2", "ND", "n.d.", "未检出", "<LOD", "<0.50000000000000001"]
OTHER = ["", "0.5L", "lost", "１２", " <3"]


@settings(max_examples=30, phases=[Phase.generate])
@given(
    st.lists(st.sampled_from(MARKED), min_size=1, max_size=3),
    st.lists(st.sampled_from(MARKED + OTHER), max_size=5),
    st.sampled_from([(",", ".", "utf-8"), (";", ",", "gb18030"), ("\t", ".", "utf-16")]),
    st.sampled_from([{}, {"_STEPWISE_BYTES": 0}, {"_WIDE": 1}]),
)
def test_censored_cells_are_read_alike_both_ways(read_text, usual, rare, form, limits):
    (separator, mark, encoding), rng = form, np.random.default_rng(0)
    cells = rng.integers(100, 4000, (250, 3)).astype(object) / 100
    cells[0] = 12.0
    censored = rng.random(cells.shape) < 0.1
    cells[censored] = rng.choice(np.array(usual, object), censored.sum())
    cells[200 : 200 + len(rare), 1] = rare
    rows = [["Site", "Land", "Ca", "Mg", "Cl"]]
    rows += [[f"S{i}", ("NA", "ND", "EU")[i % 3], *row] for i, row in enumerate(cells.tolist())]
    text = "".join(separator.join(map(str, row)) + "\n" for row in rows).replace(".", mark)
    plain = read_text(text.encode(encoding), encoding=encoding)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_BULK_BYTES", 0)
        patch.delattr(delimited, "rows_to_pieces")
        for name, value in {"_CELLS_A_STEP": 1, **limits}.items():
            patch.setattr(bulk, name, value)
        fast = read_text(text.encode(encoding), encoding=encoding)
    assert [n.text for n in fast.notices] == [n.text for n in plain.notices]
    for ours, theirs in zip(fast.columns, plain.columns, strict=True):
        assert (ours.kind, ours.role) == (theirs.kind, theirs.role)
        for part in ("values", "marks", "cells"):
            np.testing.assert_array_equal(getattr(ours, part), getattr(theirs, part))


def test_the_bar_moves_and_a_cancel_returns_while_a_sheet_loads(workbook, monkeypatch):
    real, loading, released, shares = python_calamine.CalamineWorkbook, Event(), Event(), []

    class Slow:
        from_filelike = classmethod(lambda cls, file: cls())
        sheets_metadata = property(lambda self: real.from_path(path).sheets_metadata)

        def get_sheet_by_name(self, name, **options):
            loading.set()
            released.wait(60)

    def watch(share, _):
        shares.extend([share] * loading.is_set())
        if len(shares) == 4:
            progress.cancel()

    path, progress, began = workbook([["a"], [1]]), Progress(watch), time.monotonic()
    monkeypatch.setattr(python_calamine, "CalamineWorkbook", Slow)
    with pytest.raises(Cancelled):
        read(path, progress=progress)
    released.set()
    assert np.diff(shares).min() > 0 and time.monotonic() - began < 50


@pytest.mark.parametrize("titles", [0, 15])
def test_a_wide_file_is_read_alike_both_ways(read_text, titles):
    """With names that spell gaps, a blank line, a short row, and titles beyond its head."""
    numbers = np.random.default_rng(0).normal(size=(60, 2500)).round(4)
    names = [("NA", "007", "null", "", "张")[row % 5] for row in range(60)]
    rows = [[f"S{i}", *map(str, numbers[i]), names[i]] for i in range(60)]
    rows[45][7], rows[50], rows[55] = "NA", rows[50][:-9], []
    header = ["Sample", *(f"Gene{j}" for j in range(2500)), "Land"]
    lines = [["Title"]] * titles + [header, *rows]
    text = "".join(",".join(line) + "\n" for line in lines)
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(delimited, "rows_to_pieces")
        fast = read_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_BULK_BYTES", 10**9)
        plain = read_text(text)
    assert len(fast) == 59
    assert fast.columns[-1].cells.tolist() == plain.columns[-1].cells.tolist()
    assert fast.columns[-1].cell(45) == "NA"
    for ours, theirs in zip(fast.columns, plain.columns, strict=True):
        assert (ours.name, ours.kind, ours.role) == (theirs.name, theirs.kind, theirs.role)
        assert np.array_equal(ours.values, theirs.values, equal_nan=True)
