import numpy as np
import pytest
from PySide6.QtCore import QPointF

from engine import options
from engine.reading import table_from
from engine.run import cluster_table
from gui.plots.canvas import Canvas
from gui.plots.dock import PlotPanel


@pytest.fixture
def fit():
    """Clusters an array, or a dict of columns."""

    def fit(data, **changes):
        if isinstance(data, dict):
            import pandas as pd

            data = pd.DataFrame(data)
        return cluster_table(table_from(data), options.configure(options.DEFAULTS, **changes))

    return fit


@pytest.fixture
def blobs():
    def blobs(rows, features, groups):
        rng = np.random.default_rng(0)
        centers = 6 * rng.normal(size=(groups, features))
        return centers[np.arange(rows) % groups] + rng.normal(size=(rows, features))

    return blobs


@pytest.fixture
def canvas(qtbot, session):
    canvas = Canvas()
    qtbot.addWidget(canvas)
    canvas.resize(480, 500)
    canvas.show()
    return canvas


@pytest.fixture
def panel(qtbot, iris_session, wait):
    panel = PlotPanel(iris_session)
    qtbot.addWidget(panel)
    for axis, number in (("x", 1), ("y", 2)):
        panel.options.controls[axis].setCurrentText(f"Main trend {number}")
    panel.resize(500, 600)
    panel.show()
    wait(iris_session)
    return panel


@pytest.fixture
def pixel():
    """Where a point of data lies on the canvas."""
    return lambda chart, x, y: QPointF(chart.view.x(x)[0], chart.view.y(y)[0])
