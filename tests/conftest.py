import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from engine.core.messages import set_language

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # where the offscreen platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def english():
    set_language("en")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of reference data beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def labelled(shared_data):
    """Loads a labelled reference set by name, as (rows, classes)."""

    def load(name):
        path = shared_data / "labelled" / f"{name}.csv"
        cells = np.loadtxt(path, str, delimiter=",", skiprows=1)
        return cells[:, :-1].astype(float), np.unique(cells[:, -1], return_inverse=True)[1]

    return load


@pytest.fixture(scope="session")
def iris():
    from sklearn.datasets import load_iris

    return load_iris(return_X_y=True)
