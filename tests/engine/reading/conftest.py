import csv
import itertools

import pytest

from engine.core.parameters import Settings
from engine.reading import read_table
from engine.reading.read_options import READING
from engine.table.edits import COLUMNS


@pytest.fixture(scope="session")
def options():
    """Settings of reading and of columns, with some changed."""

    def build(**changes):
        declared = (*READING, *COLUMNS)
        return Settings(
            {p.name: p.parse(changes[p.name]) if p.name in changes else p.default for p in declared}
        )

    return build


@pytest.fixture(scope="session")
def new_path(tmp_path_factory):
    folder, numbers = tmp_path_factory.mktemp("水质 files"), itertools.count()
    return lambda suffix: folder / f"表 {next(numbers)}{suffix}"


@pytest.fixture(scope="session")
def read_text(new_path, options):
    """Reads a file that holds the text or bytes."""

    def read(text, suffix=".csv", **changes):
        path = new_path(suffix)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(path, options(**changes))

    return read


@pytest.fixture(scope="session")
def workbook(new_path):
    """Writes sheets of rows, and gives the path."""

    def write(sheets, merges=()):
        from openpyxl import Workbook

        book = Workbook()
        book.remove(book.active)
        for name, rows in (sheets if isinstance(sheets, dict) else {"Data": sheets}).items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for cells in merges:
            sheet.merge_cells(cells)
        book.save(path := new_path(".xlsx"))
        return path

    return write


@pytest.fixture(scope="session", params=["xlsx", "csv"])
def read(request, workbook, new_path, options):
    """Reads rows from a workbook, and again from a CSV file."""

    def read(rows, **changes):
        if request.param == "xlsx":
            return read_table(workbook(rows), options(**changes))
        path = new_path(".csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        return read_table(path, options(**changes))

    return read


@pytest.fixture
def samples():
    """Twelve rows of a name and three measurements."""
    ph = [7.1, 6.8, 7.4, 8.0, 6.5, 7.7, 7.2, 6.9, 8.3, 7.0, 6.6, 7.9]
    ec = [410, 955, 380, 1744, 830, 716, 244, 327, 671, 2237, 540, 1210]
    ca = [46.3, 88.2, 45.2, 22.3, 77.5, 62.6, 21.2, 42.9, 93.4, 110.1, 35.8, 59.4]
    return [[f"W{number}", *row] for number, row in enumerate(zip(ph, ec, ca, strict=True), 1)]
