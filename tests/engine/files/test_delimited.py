import csv

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from engine.core.formats import inert
from engine.core.progress import UNWATCHED
from engine.files.delimited import write_csv

TEXTS = st.text(st.characters(exclude_categories=["Cs"]))


@given(st.lists(st.tuples(TEXTS, st.floats()), min_size=1))
@example([('a "b", c', 10.0), ("x\r\ny", -np.inf), ("=A1", 0.1 + 0.2), ("null", np.nan)])
@example([("1.0", 10.0), ("", 1e22), ("-", 1.05), ("\n", np.nan)])
def test_a_csv_reader_gets_every_cell_back(tmp_path, rows):
    texts, numbers = zip(*rows, strict=True)
    columns = [np.array(texts, object), *np.array([numbers] * 2), np.array(numbers, object)]
    write_csv(["a,b", "=c", "d", "e"], columns, tmp_path / "a.csv", UNWATCHED)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *read = csv.reader(file)
    assert header == ["a,b", "'=c", "d", "e"]
    for (text, number), (field, *spelled) in zip(rows, read, strict=True):
        assert field == inert(text)
        for own in spelled:
            assert (float(own) == number if own else np.isnan(number)) and not own.endswith(".0")
