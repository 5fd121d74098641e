import numpy as np
import pytest

from engine.core.messages import InputError
from engine.options import configure
from engine.reading import read_again
from engine.table.edits import arrange
from engine.table.table import Mark, Source, column_letters, column_position

TEXT = "No,Site,x,y,EC (µS/cm),Ca,class\n" + "".join(
    f"{n},W{n},{n * 7 % 5}.5,{n * 3 % 7}.5,{n * 37 % 11},{n * 5 % 9}.5,{n % 2}\n"
    for n in range(1, 9)
)


@pytest.fixture
def table():
    return read_again(Source(pasted=TEXT), configure(separator="comma"))


def named(table, role):
    return [column.name for column in table.with_role(role)]


def test_without_edits_the_table_is_itself(table):
    assert arrange(table, configure()) is table


def test_named_roles_replace_the_guesses(table):
    settings = configure(features="x,EC (µS/cm)", id="Site", label="No", weight="Ca")
    arranged = arrange(table, settings)
    expected = ["label", "id", "feature", "ignored", "feature", "weight", "ignored"]
    assert [column.role for column in arranged.columns] == expected
    assert [column.role for column in arrange(arranged, settings).columns] == expected
    assert arranged.column("x").values is table.column("x").values


def test_single_roles_win(table):
    arranged = arrange(table, configure(label="No", roles={"Site": "label", "class": "feature"}))
    assert (named(arranged, "label"), named(arranged, "feature")[-1]) == (["Site"], "class")


def test_a_reversed_guess_loses_its_notice(table):
    for notice in table.notices:
        assert notice not in arrange(table, configure(**notice.fix.changes)).notices


def test_coordinates_become_features_when_nothing_else_is_left(table):
    assert named(arrange(table, configure(label="EC", weight="Ca")), "feature") == ["x", "y"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"features": "Mg"}, "no column “Mg”"),
        ({"weight": "Site"}, "holds no numbers"),
        ({"features": "Ca", "label": "Ca"}, "two roles"),
        ({"corrections": "F1=3"}, "not among"),
        ({"corrections": "F2=high"}, "not a number"),
    ],
)
def test_refusals(table, changes, words):
    with pytest.raises(InputError, match=words) as refusal:
        arrange(table, configure(**changes))
    assert refusal.value.option in changes


def test_corrections_leave_the_read_table_alone(table):
    settings = configure(corrections={"F2": "7,25", "F3": "<0.1", "F4": "", "B2": "=W0"})
    arranged = arrange(arrange(table, settings), settings)
    calcium = arranged.column("Ca")
    np.testing.assert_array_equal(calcium.values[:4], [7.25, 0.1, np.nan, 2.5])
    assert (calcium.marks[1], calcium.cell(1), arranged.row_name(0)) == (Mark.BELOW, "<0.1", "=W0")
    assert (table.column("Ca").values[0], table.row_name(0)) == (5.5, "W1")


def test_column_letters():
    for position, letters in {1: "A", 26: "Z", 27: "AA", 703: "AAA", 16384: "XFD"}.items():
        assert (column_letters(position), column_position(letters)) == (letters, position)


def test_an_axis_must_hold_numbers_even_if_it_also_names_the_site(table):
    with pytest.raises(InputError, match=r"do not hold numbers: Site\.") as refusal:
        arrange(table, configure(x="Site", site="Site"))
    assert refusal.value.option == "x"


def test_an_axis_may_also_name_the_site(table):
    column = arrange(table, configure(x="Ca", site="Ca")).column("Ca")
    assert (column.axis, column.role) == ("east", "ignored")
