"""Zones and curves on generated data: how right they are, and how long the window ever pauses.

Run as `python -m benchmarks.fields [accuracy | pauses]`.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import engine

from .common import print_table
from .generated import LAYOUTS, curves, field
from .window import PAUSE_GOAL, timed

SEEDS = range(100, 110)  # the rules were tuned on others
POINTS, CURVES = 100_000, 30_000


def accuracy() -> None:
    print_table(
        f"Four true zones in 5,000 points, {2 * len(SEEDS)} fields a line, half of them grids",
        ["Layout", "Noise", "Found 4", "Most patches", "ARI", "ARI of FCM", "Worst area (%)"],
        (_zones(layout, noise) for layout, noise in product(LAYOUTS, (0.5, 1.0, 2.0))),
    )
    print_table(
        f"Six true shapes in 5,000 curves, {len(SEEDS)} tables a line",
        ["Columns", "Noise", "Found 6", "Mean ARI", "Lowest ARI"],
        (_shapes(columns, noise) for columns, noise in product((8, 12, 48), (0.3, 0.6))),
    )


def _zones(layout: str, noise: float) -> tuple[Any, ...]:
    from sklearn.metrics import adjusted_rand_score

    found = []
    for seed, grid in product(SEEDS, (False, True)):
        table, truth = field(5000, layout, grid, noise, seed)
        result: Any = engine.cluster(table, zones=True)
        plain = engine.cluster(table, method="fcm", clusters=4)
        scores = (adjusted_rand_score(truth, each.labels) for each in (result, plain))
        assert result.zones
        error = abs(2 * result.zones.areas.sum() - 100)
        found.append((result.clusters == 4, result.zones.patches, *scores, error))
    right, patches, ours, theirs, errors = np.transpose(found)
    return layout, noise, right.sum(), patches.max(), ours.mean(), theirs.mean(), errors.max()


def _shapes(columns: int, noise: float) -> tuple[Any, ...]:
    from sklearn.metrics import adjusted_rand_score

    found = []
    for table, truth in (curves(5000, columns, noise, seed) for seed in SEEDS):
        result = engine.cluster(table, scale="row")
        found.append((result.clusters == 6, adjusted_rand_score(truth, result.labels)))
    right, scores = np.transpose(found)
    return columns, noise, right.sum(), scores.mean(), scores.min()


def pauses() -> None:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, FUZZYDESK_HOME=folder):
        if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        print_table(
            f"The window's longest pauses, against a goal of {PAUSE_GOAL} ms",
            ["Table", "Work", "In all (s)", "Pause (ms)", "CPU in a pause (ms)"],
            _in_the_window(Path(folder)),
        )


def _in_the_window(folder: Path) -> Iterator[tuple[Any, ...]]:
    import gui.window.app

    window = gui.window.app.start()
    sys.excepthook = sys.__excepthook__
    window.showNormal()
    window.resize(1366, 700)
    session, plots = window.session, window.workspace.plots
    for name, table, options, suffix in (
        (f"{POINTS:,} points", field(POINTS)[0], {"zones": True}, ".geojson"),
        (f"{CURVES:,} curves", curves(CURVES, 24)[0], {"scale": "row"}, ".xlsx"),
    ):
        table.to_csv(path := folder / f"{name}.csv", index=False)
        timed(window, [partial(session.open, path)])
        session.change(**options)
        timings = {"run": timed(window, [window.run])}
        timings["every plot"] = timed(window, [partial(plots.show_plot, p) for p in plots.plots])
        assert session.result
        choices = [partial(plots.show_plot, plots.plots[0])]
        choices += [partial(session.select, np.flatnonzero(session.result.labels == 0))]
        timings["select"] = timed(window, choices)
        with patch("gui.window.saving.file_to_write", return_value=path.with_suffix(suffix)):
            timings[f"export {suffix}"] = timed(window, [window.saver.export])
        for work, (total, pause, effort, _) in timings.items():
            yield name, work, total, 1e3 * pause, 1e3 * effort
        session.begin(session.state)  # with nothing to save
    window.close()


if __name__ == "__main__":
    for part in sys.argv[1:] or ("accuracy", "pauses"):
        {"accuracy": accuracy, "pauses": pauses}[part]()
