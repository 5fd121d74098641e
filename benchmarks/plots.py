"""How every plot and the report grow with the table."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QApplication

import engine
from engine.result import Result
from gui.plots.catalog import plots_for
from gui.plots.export import Printout
from gui.plots.figure import Plot, PlotData
from gui.report import write_report

from .common import best_times, mixture, print_table

SIZES = (10_000, 100_000)
IONS = ("Ca", "Mg", "Na", "K", "Cl", "SO4", "HCO3")


def results(rows: int) -> Iterator[Result]:
    """Between them, these have every plot. The first has the report."""
    rng, x = np.random.default_rng(0), mixture(rows, len(IONS), 3, 3.0)
    site = np.arange(rows) % 100
    ions = pd.DataFrame(np.exp(3 + x / 5), columns=[f"{ion} (mg/L)" for ion in IONS])
    wells = ions.assign(
        Site=[f"W{number}" for number in site],
        Date=pd.Timestamp("2000-01-01") + pd.to_timedelta(np.arange(rows) // 100, "D"),
        Easting=400_000 + 500.0 * (site % 10),
        Northing=3_500_000 + 500.0 * (site // 10),
        Aquifer=rng.choice(["upper", "lower"], rows),
        Known=np.where(x[:, 0] > x[:, 0].mean(), "fresh", "salty"),
    )
    yield engine.cluster(wells, method="weighted", clusters=3, label="Known")
    east, north = np.divmod(np.arange(rows), int(np.sqrt(rows)))
    levels = np.digitize(east + north, np.quantile(east + north, [0.3, 0.6]))
    field = pd.DataFrame(3 * levels[:, None] + rng.normal(size=(rows, 2)), columns=["Clay", "EC"])
    field = field.assign(Easting=400_000 + 5.0 * east, Northing=3_500_000 + 5.0 * north)
    yield engine.cluster(field, zones=True)
    courses = pd.DataFrame(x, columns=[f"{hour} h" for hour in range(len(IONS))])
    yield engine.cluster(courses, method="fcm", clusters=3, scale="row")
    yield engine.cluster(x, method="closure")


def _draw(plot: Plot, data: PlotData) -> None:
    Printout(plot.figure(data), 600, 450).image()


def timings(rows: int, folder: Path) -> dict[str, float]:
    works: dict[str, Any] = {}
    for result in results(rows):
        data = PlotData.of(result.precompute())
        for plot in plots_for(data):
            works.setdefault(str(plot.title), partial(_draw, plot, data))
        for kind in ("pdf", "docx"):
            works.setdefault(
                f"Report, .{kind}", partial(write_report, result, folder / f"r.{kind}")
            )
    return dict(zip(works, best_times(*works.values(), repeats=2), strict=True))


def report() -> None:
    _application = QApplication.instance() or QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        small, large = (timings(rows, Path(folder)) for rows in SIZES)
    print_table(
        "Every plot, made and drawn as a picture, and the report",
        ("Plot", *(f"{rows:,} rows, s" for rows in SIZES), "Time at 10 times the rows"),
        ((name, small[name], large[name], large[name] / small[name]) for name in large),
    )
