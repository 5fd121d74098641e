"""Generated fields and curves whose true zones and shapes are known."""

from typing import Any

import numpy as np
import pandas as pd

WIDTH, HEIGHT = 1000, 500  # meters, so 50 ha
LAYOUTS = ("quarters", "bands", "parcels")


def field(
    points: int = 5000, layout: str = "bands", grid: bool = False, noise: float = 1, seed: int = 0
) -> tuple[Any, np.ndarray]:
    """Four zones. Their means, in three measurements, lie at least 1.6 apart."""
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(0, (WIDTH, HEIGHT), (points, 2)).T
    if grid:
        lines = round((points / 2) ** 0.5)
        x, y = (np.mgrid[: 2 * lines, :lines].reshape(2, -1) + 0.5) * HEIGHT / lines
    middles = rng.uniform(0.1, 0.9, (8, 2)) * (WIDTH, HEIGHT)
    zones = {
        "quarters": (x > WIDTH / 2) + 2 * (y > HEIGHT / 2),
        "bands": (4 * (x + 60 * np.sin(y / 70)) / WIDTH).astype(int).clip(0, 3),
        "parcels": np.hypot(x[:, None] - middles[:, 0], y[:, None] - middles[:, 1]).argmin(1) % 4,
    }[layout]
    means = np.zeros((4, 3))
    while np.linalg.norm(means[:, None] - means, axis=2)[np.triu_indices(4, 1)].min() < 1.6:
        means = rng.normal(0, 1.2, (4, 3))
    values = 10 + means[zones] + rng.normal(0, noise, (len(x), 3))
    table = pd.DataFrame({"Easting": 500_000 + x, "Northing": 4_000_000 + y})
    return table.join(pd.DataFrame(values, columns=["ECa", "Clay", "Yield"])), zones


def curves(
    rows: int = 5000, columns: int = 12, noise: float = 0.3, seed: int = 0
) -> tuple[Any, np.ndarray]:
    """Six shapes at random levels and amplitudes. `noise` is a share of a curve's spread."""
    rng, time = np.random.default_rng(seed), np.linspace(0, 1, columns)
    peak, wave = np.exp(-np.square((time - 0.5) / 0.2)), np.sin(2 * np.pi * time)
    shapes = np.array([time, -time, peak, -peak, wave, np.exp(-np.square((time - 0.2) / 0.12))])
    shapes /= shapes.std(1, keepdims=True)
    kinds = rng.integers(6, size=rows)
    values = shapes[kinds] + rng.normal(0, noise, (rows, columns))
    values = rng.uniform(50, 500, (rows, 1)) + rng.lognormal(1, 0.7, (rows, 1)) * values
    return pd.DataFrame(values, columns=[f"{2 * k}h" for k in range(columns)]), kinds
