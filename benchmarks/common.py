"""Tables to time, clocks, and the way to the peers."""

import contextlib
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from engine.core.arrays import Floats
from tools.dev import ROOT, environment

from .peers import PACKAGES

LIBRARIES = ("scikit-fuzzy", "fuzzy-c-means", "tribble-clustering")


def mixture(rows: int, features: int, groups: int, apart: float, seed: int = 0) -> Floats:
    """Round groups of spread 1, whose centers have the spread `apart`."""
    rng = np.random.default_rng(seed)
    centers = apart * rng.normal(size=(groups, features))
    return centers[rng.integers(groups, size=rows)] + rng.normal(size=(rows, features))


def write_workbook(path: Path, x: Floats) -> Path:
    import pandas as pd
    import xlsxturbo

    frame = pd.DataFrame((50 + 10 * x).round(4)).add_prefix("Feature ")
    frame.insert(0, "Sample", [f"S{row}" for row in range(len(x))])
    xlsxturbo.df_to_xlsx(frame, str(path))
    return path


def best_times(*works: Callable[[], object], repeats: int = 3) -> list[float]:
    """Each work's shortest time. They take turns, so that a busy spell costs them alike."""
    times = np.empty((repeats, len(works)))
    for place in np.ndindex(times.shape):
        start = time.perf_counter()
        works[place[1]]()
        times[place] = time.perf_counter() - start
    return times.min(0).tolist()


def whole_process(command: Sequence[Any]) -> tuple[float, float]:
    """Seconds, and the peak MiB of the process with its children."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, cwd=ROOT)
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak / 2**20


def peer_command(library: str) -> list[str]:
    group = "numpy1" if library.startswith("fuzzy-c-means") else "numpy2"
    python = environment(ROOT / ".venv-peers" / group, PACKAGES[group])
    return [python, "-I", str(Path(__file__).with_name("peers.py"))]


def peer_fit(library: str, x: Floats, clusters: int, m: float, steps: int = 0) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "rows.npy"), x)
        arguments = map(str, (library, path, clusters, m, steps))
        return json.loads(subprocess.check_output([*peer_command(library), "fit", *arguments]))


def print_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """As Markdown, each row as soon as it is known."""
    print(f"\n### {title}\n")
    for row in (headers, ["---"] * len(headers)):
        print("|", " | ".join(row), "|")
    for row in rows:
        cells = (f"{float(f'{c:.3g}'):g}" if isinstance(c, float) else str(c) for c in row)
        print("|", " | ".join(cells), "|", flush=True)
