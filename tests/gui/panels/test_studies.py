import numpy as np
import pytest

from gui.panels.studies.panel import StudiesPanel


@pytest.fixture
def panel(shown):
    return shown(StudiesPanel)


def check(checklist, *names):
    for name, box in checklist.boxes.items():
        box.setChecked(name in names)


def test_a_scan_needs_no_earlier_run_and_stays_in_view(panel, session, wait, iris_file):
    session.open(iris_file)
    wait(session)
    page = panel.open("scan")
    page.last.setValue(5)
    page.start_button.click()
    wait(session)
    scan = session.result.scan
    assert [row[0] for row in page.table.listing.rows] == [2, 3, 4, 5]
    for clusters in (5, 4, 5):
        page.plot.clicked.emit(clusters, False)
        wait(session)
        assert session.result.clusters == clusters
        assert session.result.scan is scan
        assert page.table.table.source.current == clusters - 2
    assert len(session.runs) == 3
    assert page.outcome.isVisible()


def test_outliers_stay_aside_when_another_entry_is_shown(panel, session, wait):
    rng = np.random.default_rng(0)
    rows = np.vstack([rng.normal(0, 1, (40, 2)), rng.normal(9, 1, (40, 2)), [[500, 700]]])
    session.paste("a\tb\n" + "".join(f"{a}\t{b}\n" for a, b in rows))
    wait(session)
    page = panel.open("fuzziness")
    page.start()
    wait(session)
    assert session.result.verdict.outliers.tolist() == [80]
    grid = session.result.fuzziness
    page.index.setCurrentText("Xie-Beni")
    assert page.plot.axes[0].title.startswith("Xie-Beni")
    page.plot.clicked.emit((2, 1.5), False)
    wait(session)
    assert (session.result.fuzzifier, session.result.fuzziness) == (1.5, grid)
    assert session.result.sizes.min() == 40


def test_a_study_is_cancelled_and_started_again(panel, iris_session, wait):
    page = panel.open("stability")
    page.start_button.click()
    assert page.bar.isVisible()
    page.cancel_button.click()
    wait(iris_session)
    assert iris_session.result.stability is None
    assert page.start_button.isVisible()
    assert not page.outcome.isVisible()
    page.start_button.click()
    wait(iris_session)
    assert [row[-1] for row in page.table.listing.rows] == ["highly stable"] * 3
    assert len(page.intervals.listing.rows) == 12


def test_a_study_is_of_the_present_settings(panel, iris_session, wait):
    iris_session.change(clusters=2)
    panel.open("stability").start()
    wait(iris_session)
    assert len(iris_session.result.stability.jaccard) == 2


def test_a_failed_run_ends_the_wait(panel, iris_session, wait):
    iris_session.change(clusters=400)
    page = panel.open("stability")
    page.start()
    wait(iris_session)
    assert iris_session.error
    assert page.start_button.isVisible()


@pytest.mark.parametrize(
    ("kind", "names"), [("method", ("fcm", "gk")), ("scale", ("zscore", "none"))]
)
def test_a_click_adopts_a_compared_variant(panel, iris_session, wait, kind, names):
    page = panel.open("comparison")
    page.kind.buttons[kind].click()
    check(page.lists[kind], *names)
    page.start_button.click()
    wait(iris_session)
    comparison = iris_session.result.comparison
    page.table.table.chosen.emit(1)
    wait(iris_session)
    assert iris_session.result.settings[kind] == names[1]
    assert iris_session.result.accuracy == pytest.approx(comparison.entries[1].accuracy)
    assert iris_session.result.comparison is comparison
    assert page.table.table.source.current == 1


def test_the_noise_test_takes_any_methods_but_not_none(panel, iris_session, wait):
    page = panel.open("noise_test")
    check(page.methods, "kmeans")
    page.methods.boxes["kmeans"].click()
    page.start_button.click()
    wait(iris_session)
    assert iris_session.result.noise_test.methods == ("kmeans",)
    assert len(page.table.listing.rows) == 1
