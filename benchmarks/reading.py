"""Reading tables of numbers with a name for each row, beside the bare libraries."""

import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import engine

from .common import compared, mixture, named_rows, print_table, write_workbook

ROWS, COLUMNS = 100_000, 20
LIMIT = 34  # one value in twenty lies below it


def measure(folder: Path) -> Iterator[tuple[Any, ...]]:
    import pandas as pd
    from python_calamine import CalamineWorkbook

    def calamine(path: Path) -> object:
        with CalamineWorkbook.from_path(path) as book:
            return book.get_sheet_by_index(0, load_merged_cells=False).to_python()

    def row(name: str, path: Path, library: str, read: Any) -> tuple[Any, ...]:
        ours, theirs, processor = compared(partial(engine.read, path), partial(read, path), 5)
        return name, ours, library, theirs, ours / theirs, 1 / processor

    x, size = mixture(ROWS, COLUMNS, 1, 0), f"{ROWS:,} × {COLUMNS}"
    yield row(f"Workbook, {size}", write_workbook(folder / "table.xlsx", x), "calamine", calamine)
    plain = named_rows(x).set_index("Sample")
    texts = {
        f"CSV, {size}": plain,
        f"CSV, {size}, censored in every column": plain.mask(plain < LIMIT, f"<{LIMIT}"),
        "CSV, 5,000 × 2,000": named_rows(mixture(5000, 2000, 1, 0)).set_index("Sample"),
        "CSV, 500 × 4,000": named_rows(mixture(500, 4000, 1, 0)).set_index("Sample"),
    }
    for name, frame in texts.items():
        frame.to_csv(path := folder / "table.csv")
        yield row(name, path, "`read_csv`", pd.read_csv)


def report() -> None:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        print_table(
            "Reading",
            ("File", "Ours, s", "Library", "Its s", "Times as long", "In processor time"),
            measure(Path(folder)),
        )
