import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from gui.panels import base
from gui.panels.data.panel import DataPanel

LAB = """Site,Cl (mg/L),Na,Depth,Note
S10,12.5,<0.5,3,Shallow
S2,NA,4,5,<b>deep</b>
S1,30,6,2,
S4,41,0.5,8,ｓhallow
S3,8,2.5,1,x
S5,12,7,6,x
Total,103.5,20,25,
"""


@pytest.fixture
def show(session, qtbot, wait, tmp_path):
    def show(text):
        (tmp_path / "lab.csv").write_text(text, "utf-8")
        session.open(tmp_path / "lab.csv")
        wait(session)
        qtbot.addWidget(panel := DataPanel(session))
        panel.resize(700, 600)
        panel.show()
        wait(session)
        return panel

    return show


@pytest.fixture(params=["at once", "in the background"])
def lab(show, request, monkeypatch):
    if request.param != "at once":
        monkeypatch.setattr(base, "QUICK_CELLS", 0)
    return show(LAB)


def current(panel):
    return panel.view.currentIndex().data()


def sites(panel):
    grid = panel.view.grid
    return [grid.index(row, grid.content.id_column).data() for row in range(grid.rowCount())]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("SHALLOW", ["Shallow", "ｓhallow"]),
        ("12", ["12.5", "12"]),
        ("0.5", ["<0.5", "0.5"]),
        ("<b", ["<b>deep</b>"]),
        ("total", ["Total"]),
        ("-", []),
    ],
)
def test_finding_steps_through_the_matches_and_starts_again(lab, wait, qtbot, words, found):
    lab.finder.begin()
    lab.finder.words.setText(words)
    wait(lab.session)
    assert len(lab.finder.matches) == len(found)
    for text in found * 2:
        assert current(lab) == text
        qtbot.keyClick(lab.finder.words, Qt.Key.Key_Return)
    qtbot.keyClick(lab.finder.words, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    assert not found or current(lab) == found[-1]
    qtbot.keyClick(lab.finder.words, Qt.Key.Key_Escape)
    assert lab.finder.isHidden()


def asked(panel, key, wait):
    dialog = panel.filters.ask(panel.view.grid.content.find(key))
    wait(panel.session)
    return dialog


def test_filters_of_values_and_limits_add_up(lab, wait):
    assert lab.filters.isHidden()
    dialog = asked(lab, ("data", "Na"), wait)
    assert dialog.values.texts == ["<0.5", "0.5", "2.5", "4", "6", "7"]
    dialog.list.item(0).setCheckState(Qt.CheckState.Unchecked)
    dialog.high.setText("6")
    dialog.accept()
    assert sites(lab) == ["S2", "S1", "S4", "S3"] and "4 of 6" in lab.filters.count.text()
    dialog = asked(lab, ("data", "Note"), wait)
    dialog.check_all(False)
    assert not dialog.ok.isEnabled() and dialog.list.item(4).text().startswith("(blank)")
    dialog.list.item(4).setCheckState(Qt.CheckState.Checked)
    dialog.accept()
    assert sites(lab) == ["S1"] and lab.session.visible_rows.tolist() == [2]
    dialog = asked(lab, ("data", "Note"), wait)
    assert dialog.checked.tolist() == [False] * 4 + [True]
    dialog.check_all(True)
    dialog.accept()
    assert len(sites(lab)) == 4 and lab.view.grid.filtered == {("data", "Na")}


def test_a_filter_outlasts_a_run_unless_it_is_of_the_result(lab, wait, show):
    session = lab.session
    dialog = asked(lab, ("data", "Site"), wait)
    dialog.search.setText("s1")
    dialog.accept()
    for clusters in (2, 3):
        session.change(method="fcm", clusters=clusters)
        session.run()
        wait(session)
        assert sites(lab) == ["S10", "S1"] and len(session.row_filter.columns) == 1
        dialog = asked(lab, ("cluster", "None"), wait)
        dialog.list.item(0).setCheckState(Qt.CheckState.Unchecked)
        dialog.accept()
        assert (session.result.labels[session.visible_rows] > 0).all()
    show(LAB.replace("S", "T"))
    assert session.visible_rows is None and lab.filters.isHidden()


def test_the_identifier_stays_in_view_and_hides_no_current_cell(show, qtbot):
    numbers = np.random.default_rng(0).normal(size=(40, 30)).round(3).astype(str)
    header = ",".join(["Well", *(f"v{k}" for k in range(30))])
    panel = show("\n".join([header, *(f"W{k}," + ",".join(r) for k, r in enumerate(numbers))]))
    view = panel.view
    width, bar = view.columnWidth(0), view.horizontalScrollBar()

    def picture():
        return view.viewport().grab().toImage().copy(1, 0, width - 3, 15)

    before = picture()
    bar.setValue(bar.maximum())
    assert picture() == before
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(5, 5))
    assert view.currentIndex().data() == "W0" and bar.value() == bar.maximum()
    view.go_to(3, 10)
    assert view.visualRect(view.currentIndex()).left() >= width
