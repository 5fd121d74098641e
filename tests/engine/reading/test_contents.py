"""Numbers, gaps, censored values, decimal marks and roles."""

import datetime
import itertools

import numpy as np
import openpyxl
import pytest

import engine
from engine.cli.as_json import inspect
from engine.core.messages import InputError
from engine.table.table import Mark

HEADER = ["Site", "pH", "EC", "Ca"]


def notice(table, code):
    return next((notice for notice in table.notices if notice.code == code), None)


@pytest.fixture
def with_column(read, samples):
    """Reads the samples with one more column, which is repeated to their length."""

    def build(name, cells, first=False, **changes):
        rows = zip([HEADER, *samples], [name, *(list(cells) * 12)], strict=False)
        table = read([[cell, *row] if first else [*row, cell] for row, cell in rows], **changes)
        return table, table.columns[0 if first else -1]

    return build


def test_gaps_and_censored_values(with_column):
    cells = [1.5, "NA", "—", "k.A.", "#DIV/0!", "<0.01", ">1000", "ND", "未检出", "0.001L", 2, None]
    table, column = with_column("As", cells)
    assert column.marks.tolist() == [0, 0, 0, 0, 0, 1, 2, 3, 3, 1, 0, 0]
    assert column.values[[5, 6, 9]].tolist() == [0.01, 1000, 0.001]
    assert [column.cell(row) for row in range(12)] == cells
    report = inspect(table)
    counts = [report["columns"][-1][key] for key in ("numbers", "censored", "missing", "sum")]
    assert counts == [2, 5, 5, 3.5]
    assert [notice["code"] for notice in report["notices"]] == ["values_censored"]


def test_flags_and_letters_of_significance(with_column):
    _, column = with_column("Rate", ["14 e", "2.5 bep", ": c", "11.4±1.2a", "3 ± 1 ab", 7])
    np.testing.assert_array_equal(column.values[:6], [14, 2.5, np.nan, 11.4, 3, 7])


@pytest.mark.parametrize("name", ["Species", "Group"])
def test_the_choice_of_a_label_is_shown(with_column, name):
    table, column = with_column(name, ["a", "b"])
    assert column.role == "label"
    assert notice(table, "role_guessed").fix.changes == {"roles": {name: "ignored"}}


def test_a_few_words_are_gaps_and_are_named(with_column):
    table, column = with_column("Fe", [1.5, 2.5, "about 3", 4.5, 5.5, 6.5] * 2)
    assert (column.role, np.isnan(column.values).sum()) == ("feature", 2)
    assert "“about 3” (Fe, E4)" in notice(table, "words_as_gaps").text


def test_the_users_words_for_a_gap(with_column):
    table, column = with_column("Fe", [1.5, "dry", "dry", 0], missing_words="Dry,0")
    assert (column.kind, np.isnan(column.values).sum(), table.notices) == ("number", 9, ())


def test_units_beside_the_numbers(with_column):
    table, column = with_column("Depth", ["5 m", "7.5 m", "12m", "30 cm"])
    assert (column.unit, column.values[:3].tolist()) == ("m", [5, 7.5, 12])
    assert "30 cm" in notice(table, "words_as_gaps").text
    _, column = with_column("Engine", ["1.6L", "2.0L", "2.4L"])
    assert (column.unit, column.censored) == ("L", 0)
    assert with_column("Hg", ["0.001L"])[1].censored == 12


@pytest.mark.parametrize(
    "cells", [["<1", "1-2", ">2"], ["ND", "SD", "ND", "MN"], ["1A", "2B", "3C"]]
)
def test_classes_are_text(with_column, cells):
    assert with_column("Kind", cells)[1].kind == "text"


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a;b\n1,5;1.250\n2,25;980\n", [[1.5, 2.25], [1250, 980]]),
        ("a;b\n1.5;1,250\n2.25;3,100\n", [[1.5, 2.25], [1250, 3100]]),
        ("a;b\n1,234;0,125\n2,345;0,250\n", [[1.234, 2.345], [0.125, 0.25]]),
        ('a,b\n"1,5","1.250,5"\n"2,25","3 100,5"\n', [[1.5, 2.25], [1250.5, 3100.5]]),
        ("a,b\n1.234,5\n2.345,7\n", [[1.234, 2.345], [5, 7]]),
        ("a;b\n1.5;7,5\n2,5;8,5\n", [[1.5, 2.5], [7.5, 8.5]]),
        ("1,5;2,5\n3,5;1,5\n4,25;0,5\n", [[1.5, 3.5, 4.25], [2.5, 1.5, 0.5]]),
        ('a,b\n"1,250",1\n980,7\n870,3\n', [[1250, 980, 870], [1, 7, 3]]),
    ],
)
def test_decimal_marks_are_judged_from_the_cells(read_text, text, values):
    assert [column.values.tolist() for column in read_text(text).columns] == values


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [
        ("n;load\n4;1,234\n2;2,345\n", [1234, 2345], [1.234, 2.345]),
        ("n;load\n4;1.234\n2;987\n7;650\n", [1.234, 987, 650], [1234, 987, 650]),
    ],
)
def test_an_ambiguous_mark_is_asked_about(read_text, text, point, comma):
    with pytest.raises(InputError, match=r"“load”.*B2.*decimal mark") as refusal:
        read_text(text)
    assert refusal.value.option == "decimal"
    readings = [read_text(text, **fix.changes).columns[1].values for fix in refusal.value.fixes]
    assert [values.tolist() for values in readings] == [point, comma]


@pytest.mark.parametrize(
    ("cells", "gaps"),
    [
        ([1.5, -999, 2.5], 4),
        ([150, -9999, 4500, -20], 3),
        ([150, -999, 4500], 4),
        ([1.5, 9999, 2.5], 4),
        ([-1500, -999, 250], 0),
        ([-80, -99, -60], 0),
        ([5000, 9999, 7200], 0),
    ],
)
def test_codes_far_from_all_other_values(with_column, cells, gaps):
    table, column = with_column("Level", cells)
    assert np.isnan(column.values).sum() == gaps
    assert column.cell(1) == cells[1]
    if gaps:
        changes = notice(table, "codes_as_gaps").fix.changes
        assert with_column("Level", cells, **changes)[1].values[1] == cells[1]


GLASS = [[70.5, 20.1, 8.6, None], [35.2, 12.3, None, 51.9], [68.1, 22.4, 9.0, None]] * 3


def test_blanks_in_a_composition_are_zeros(read):
    header = ["Age (yr)", "SiO2", "CaO", "K2O", "PbO", "Total"]
    rows = [header, *([700 + 13 * i, *row, 99 + i % 2] for i, row in enumerate(GLASS))]
    table = read(rows)
    lead = table.column("PbO")
    assert (lead.values[0], lead.marks[0], lead.cell(0)) == (0, Mark.ZERO, None)
    assert inspect(table)["columns"][4]["missing"] == 6
    kept = read(rows, **notice(table, "blanks_as_zeros").fix.changes)
    assert np.isnan(kept.column("PbO").values[0])


def test_blanks_that_are_no_zeros(read):
    soils = [[60, 30, 10], [20, 45, 35], [40, 40, 20]] * 3 + [[62, 28, None]]
    assert np.isnan(read([["Sand", "Silt", "Clay"], *soils]).column("Clay").values[-1])
    scores = np.random.default_rng(0).normal(5, 1, (30, 20)).round(1).tolist()
    scores[3][4] = None
    assert not notice(read([[f"q{i}" for i in range(20)], *scores]), "blanks_as_zeros")


SERIAL = list(range(1, 13))
SCATTERED = [17, 4, 230, 51, 9, 88, 140, 3, 62, 75, 29, 310]


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        (None, SERIAL, "id"),
        ("k", SERIAL, "id"),
        ("S. No.", SERIAL, "id"),
        ("SampleID", SCATTERED, "id"),
        ("Well", SCATTERED, "id"),
        ("user", [13_800_000_000 + 1237 * (7 * number % 13) for number in SERIAL], "id"),
        ("taken", [20240301, 20240415], "ignored"),
        ("样品编号", SCATTERED, "id"),
        ("Sample ID", [f"1.{number}" for number in SERIAL], "id"),
        ("Year", [2019, 2020], "ignored"),
        ("Date", [45352, 45353], "ignored"),
        ("Sampled", [20240301, 20240415], "ignored"),
        ("Sampled", [datetime.date(2024, 3, 1)], "ignored"),
        ("Sampled", ["1.3.2024", "13 Mar 2024", "2024年3月1日"], "ignored"),
        ("经度", [116.4, 117.2], "ignored"),
        ("class", [1, 2, 3], "label"),
        ("Soil type", [1, 2], "category"),
        ("类别", [0, 1], "label"),
        ("Species", ["a", "b"], "label"),
        ("Rating", [1, 2, 3, 4, 5], "feature"),
        ("Number of species", [1, 2, 3], "feature"),
        ("No. of wells", SCATTERED, "feature"),
        ("NO", SCATTERED, "feature"),
        ("Sr", SCATTERED, "feature"),
        ("Site index", SCATTERED, "feature"),
        ("Time", sorted(SCATTERED), "feature"),
        ("Time", [2020], "ignored"),
        ("Octane number", SCATTERED, "feature"),
        ("Humid", SCATTERED, "feature"),
        ("ID (mm)", SCATTERED, "feature"),
        ("Depth", SERIAL, "feature"),
        ("Height", list(range(58, 70)), "feature"),
        ("Years", [3, 10, 7], "feature"),
        ("Y", [12.5, 30.1], "feature"),
        ("Long", [12.5, 30.1], "feature"),
        ("target", [12.5, 30.1], "feature"),
        ("Weight", [60, 75], "feature"),
    ],
)
def test_roles(with_column, name, cells, role):
    assert with_column(name, cells, first=True)[1].role == role


@pytest.mark.parametrize(
    "codes", [["007", "012", "130"], ["110101199003074518", "11010119900307452X"], ["1.1", "1.10"]]
)
def test_codes_are_kept_as_typed(with_column, codes):
    _, column = with_column("Code", codes)
    assert column.role != "feature"
    assert [column.text(row) for row in range(len(codes))] == codes


@pytest.mark.parametrize(
    ("header", "features"),
    [
        (["x", "y"], ["x", "y"]),
        (["x", "y", "z"], ["x", "y", "z"]),
        (["x", "y", "Zn"], ["Zn"]),
        (["Lat", "Long", "Zn"], ["Zn"]),
        (["X坐标", "Y坐标", "Zn"], ["Zn"]),
        (["UTM_X (m)", "UTM_Y (m)", "Zn"], ["Zn"]),
        (["x1", "x2", "y"], ["x1", "x2", "y"]),
        (["x1", "y1", "x2"], ["x1", "y1", "x2"]),
    ],
)
def test_coordinates(read, samples, header, features):
    table = read([header, *(row[1 : len(header) + 1] for row in samples)])
    assert [column.name for column in table.with_role("feature")] == features


@pytest.mark.parametrize(
    "results", [["Cluster", "Membership 1"], ["Cluster (2)", "Membership 1 (2)"]]
)
def test_earlier_results_are_ignored(read, samples, results):
    rows = [[*row, index % 2 + 1, index / 20, 0.5] for index, row in enumerate(samples)]
    table = read([[*HEADER, *results, "Silhouette"], *rows])
    assert [column.role for column in table.columns] == ["id", *["feature"] * 3, *["ignored"] * 3]


def test_text_stays_text(read_text):
    table = read_text("=A1,<b>,v\n=B2,+1,1.5\n@x,<i>\x01,2.5\n-y,z,0.5\n")
    assert [column.name for column in table.columns] == ["=A1", "<b>", "v"]
    assert [column.cell(0) for column in table.columns] == ["=B2", "+1", 1.5]
    assert table.columns[1].cell(1) == "<i>\x01"


def test_a_part_that_is_blank_in_every_row_is_zero_too(read):
    table = read([["SiO2", "CaO", "K2O", "PbO", "Remark"], [*GLASS[0], None]])
    assert table.column("PbO").values.tolist() == [0]
    assert np.isnan(table.column("Remark").values).all()


@pytest.mark.parametrize("name", ["Share (%)", "Share %", "Percent sand", "占比（％）"])
def test_a_percent_sign_that_the_header_gives_counts_once(with_column, name):
    _, column = with_column(name, ["83.7%", 12.5, "<5 %"])
    assert column.values[:3].tolist() == [83.7, 12.5, 5]
    assert with_column("Share", ["83.7%", "12.5%"])[1].values[0] == 0.837


@pytest.mark.parametrize("transpose", [False, True])
def test_a_workbook_stores_a_percentage_as_a_fraction(workbook, transpose):
    rows = [["Site", "Share (%)", "Share"], *([f"W{i}", i / 100, i / 100] for i in range(5, 12))]
    rows[2][1] = 83.7
    path = workbook(list(zip(*rows, strict=True)) if transpose else rows)
    book = openpyxl.load_workbook(path)
    for cell in itertools.chain(*book.active):
        cell.number_format = '0.0"%"' if cell.value == 83.7 else "0.0%"
    book.save(path)
    _, percent, fraction = engine.read(path, transpose=transpose).columns
    assert percent.values[:3].tolist() == [5, 83.7, 7]
    assert fraction.values[0] == 0.05
    assert engine.read(path, transpose=transpose, corrections="B2=9%").columns[1].values[0] == 9


def test_limits_in_words_and_flags_for_high_and_low(with_column):
    _, column = with_column("Visits", [4, 7, "fewer than 3", 5, "10+", "8以上"])
    assert column.values[:6].tolist() == [4, 7, 3, 5, 10, 8]
    assert column.marks[:6].tolist() == [0, 0, 1, 0, 2, 2]
    _, column = with_column("Na", [140, "133 L", 138, 141, "150 H", 139])
    assert (column.values[:6].tolist(), column.censored) == ([140, 133, 138, 141, 150, 139], 0)
