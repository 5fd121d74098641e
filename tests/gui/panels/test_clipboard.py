import re
from datetime import date

import pytest
from lxml import html
from PySide6.QtGui import QGuiApplication

from engine.presentation.listing import Listing
from gui.panels import clipboard


def test_text_is_marked_as_text_and_numbers_and_dates_are_not():
    rows = [["007", "=A1", "<0.01", "砷\nAs"], [1.5, 2.0, None, date(2024, 3, 1)]]
    clipboard.put(clipboard.encoded(rows))
    content = QGuiApplication.clipboard().mimeData()
    cells = re.findall(r"<td(.*?)>(.*?)</td>", content.html())
    texts = [text for form, text in cells if "text" in form]
    assert texts == [
        "007",
        "=A1",
        "&lt;0.01",
        "砷<br>As",
    ]
    assert [text for form, text in cells if "text" not in form] == ["1.5", "2", "", "2024-03-01"]
    assert r'mso-number-format: "\@"' in content.html()
    assert content.text() == '007\t\'=A1\t<0.01\t"砷\nAs"\n1.5\t2\t\t2024-03-01\n'


def test_a_listing_is_a_three_line_table_that_keeps_its_numbers(qapp):
    columns = [("Name", "text"), ("Mean", "number"), ("p", "p")]
    rows = [("<b>=A1", 5.0061234, 1e-9), ("007", 6.5, 0.25), ("last", 7.25, None)]
    clipboard.copy_listing(Listing.of("", columns, rows))
    copied = qapp.clipboard().mimeData()
    lines, text = html.fromstring(copied.html()).findall(".//tr"), copied.text()
    qapp.clipboard().clear()
    assert [[cell.text or "" for cell in line] for line in lines[1:3]] == [
        ["<b>=A1", "5.006", "<0.001"],
        ["007", "6.500", "0.250"],
    ]
    assert [line[1].get("style").count("border") for line in lines] == [2, 0, 0, 1]
    assert lines[1][1].get("sdnum").endswith("0.000") and lines[1][2].get("sdval") is None
    assert lines[1][1].get("sdval") == "5.00612" and "\t5.00612\t1e-09\n" in text


def test_numbers_carry_their_value_for_a_spreadsheet_with_a_decimal_comma(qapp):
    numbers = [1.234, -0.5, 1234.567, 1.5e-12]
    clipboard.copy_listing(Listing.of("", [("x", "number")], [(number,) for number in numbers]))
    from_listing = qapp.clipboard().mimeData().html()
    for markup in (clipboard.encoded([numbers])[1], from_listing):
        cells = html.fromstring(markup).findall(".//td")[-len(numbers) :]
        for attribute in ("sdval", "x:num"):
            assert [float(cell.get(attribute)) for cell in cells] == pytest.approx(numbers, 1e-5)
