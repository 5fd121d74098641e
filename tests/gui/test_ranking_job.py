"""The student's job on the example of regions by year: the form, the plots and the report."""

import zipfile

import numpy as np
import pytest
from lxml import etree
from PySide6.QtCore import Qt

import engine
from engine.core.examples import EXAMPLES
from engine.fields.ranking.formulas import formulas
from engine.fields.ranking.ranks import panel_of
from gui.panels.setup.panel import SetupPanel
from gui.plots.catalog import best_plot
from gui.plots.fields.ranking import MOST_NAMES, MOVES, SCORES
from gui.plots.figure import PlotData
from gui.report import write_report
from gui.report.equations import as_box, as_office_math
from gui.report.pdf import BODY

REGIONS = next(example.path for example in EXAMPLES if example.path.stem == "regions")
LOWER = ("Unemployment rate", "Energy use per 1,000 USD of GDP")


@pytest.fixture(scope="module")
def result():
    return engine.cluster(REGIONS, method="weighted", clusters=4, rank=True, lower_is_better=LOWER)


@pytest.mark.parametrize("choice", [{"method": "weighted"}, {"rank": True}])
def test_the_choice_brings_up_each_direction(qtbot, session, wait, choice):
    panel = SetupPanel(session)
    qtbot.addWidget(panel)
    panel.resize(280, 400)
    panel.show()
    session.open(REGIONS)
    wait(session)
    row = next(f.fields["lower_is_better"] for f in panel.forms if "lower_is_better" in f.fields)
    assert not row.isVisible()
    session.change(**choice)
    qtbot.waitUntil(lambda: row.visibleRegion().boundingRect() == row.rect())
    for place in (5, 6):
        row.list.item(place).setCheckState(Qt.CheckState.Checked)
    assert session.settings.lower_is_better == LOWER
    assert row.list.item(5).text() == "− Unemployment rate"


def test_the_first_chart_has_every_region_and_begins_with_the_best(result):
    subject = PlotData.of(result)
    assert best_plot(subject) is MOVES
    moves, bars = MOVES.figure(subject), SCORES.figure(subject)
    assert moves.y.labels == bars.y.labels
    np.testing.assert_array_equal(moves.ranks[:, -1], np.arange(1, 25))
    np.testing.assert_allclose(bars.scores, np.sort(result.ranking.score[-24:])[::-1])


def test_many_rows_are_paged(iris):
    subject = PlotData.of(engine.cluster(iris[0], method="fcm", clusters=3, rank=True))
    starts = SCORES.options(subject)[0].items.values()
    pages = [SCORES.figure(subject, first=first).scores for first in starts]
    assert len(pages[0]) == MOST_NAMES
    np.testing.assert_allclose(np.concatenate(pages), np.sort(subject.result.ranking.score)[::-1])


@pytest.mark.parametrize(
    ("options", "present", "absent"),
    [
        ({"method": "weighted"}, ["ln", "J="], ["S"]),
        ({"method": "weighted", "weighting": "deviation", "rank": True}, ["σ", "S"], ["ln"]),
        ({"method": "gk", "rank": True}, ["ln", "S"], ["J="]),
        ({"method": "fcm"}, [], ["J=", "ln"]),
    ],
)
def test_only_the_formulas_that_were_used_are_printed(qapp, iris, options, present, absent):
    lines = [line for _, line in formulas(engine.cluster(iris[0], clusters=3, **options))]
    math = as_office_math(tuple(lines))
    assert all(f">{symbol}<" in math for symbol in present)
    assert not any(f">{symbol}<" in math for symbol in absent)
    assert all(as_box(line, 13).width < BODY.width() - 60 for line in lines)


def test_the_word_file_holds_what_a_thesis_prints(qapp, result, tmp_path):
    engine.set_language("zh")
    write_report(result, tmp_path / "thesis.docx")
    body = etree.fromstring(zipfile.ZipFile(tmp_path / "thesis.docx").read("word/document.xml"))
    text = "".join(body.itertext())
    wanted = [
        "方向",
        "信息熵e",
        "冗余度1−e",
        "隶属度矩阵",
        "类别升降",
        "[J]",
        *panel_of(result).names,
    ]
    assert not [words for words in wanted if words not in text]
    assert len(body.findall(".//{*}oMath")) == 5
