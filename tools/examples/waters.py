"""The generated examples of water chemistry: one survey, and wells sampled repeatedly."""

import datetime
from collections.abc import Sequence
from typing import Any

import numpy as np

from .workbook import GENERATED, SheetColumn, write

# For each solute: mg per milliequivalent, with the sign of its charge, and its typical mg/L in
# upland recharge, farmland water, softened deep water, and brackish coastal water.
SOLUTES = {
    "Ca": (20.04, (62, 138, 16, 105)),
    "Mg": (12.15, (9, 31, 7, 62)),
    "Na": (22.99, (11, 42, 178, 420)),
    "K": (39.10, (1.4, 8.5, 3.2, 17)),
    "HCO3": (-61.02, (215, 270, 440, 300)),
    "Cl": (-35.45, (13, 68, 48, 740)),
    "SO4": (-48.03, (18, 165, 14, 135)),
    "NO3": (-62.00, (6, 72, 0.35, 2.5)),
}
TRACES = {"Fe": (0.01, 0.02, 0.48, 0.3), "F": (0.14, 0.26, 1.45, 0.48)}
SEAWATER = (412, 1290, 10_770, 399, 142, 19_350, 2712, 0.5)  # mg/L of the solutes
INTRUDED = (0.2, 0.45)  # the part of seawater in two coastal wells
WELLS = (40, 34, 26, 20)
PLACES = ((3.0, 11.0), (9.0, 9.5), (7.0, 3.5), (15.0, 4.0))  # km
LAND_USES = ("Forest", "Farmland", "Village", "Town")
LAND_SHARES = ((7, 1, 2, 0), (0, 8, 2, 0), (2, 3, 3, 2), (0, 2, 3, 5))


def groundwater() -> None:
    rng = np.random.default_rng(7)
    main = rng.permutation(np.repeat(np.arange(4), WELLS))
    count = len(main)
    other = (main + rng.integers(1, 4, count)) % 4
    admixed = np.where(rng.random(count) < 0.18, rng.uniform(0.15, 0.5, count), 0)[:, None]
    shares = (1 - admixed) * np.eye(4)[main] + admixed * np.eye(4)[other]

    def measured(typical: Sequence[float], spread: float) -> np.ndarray:
        return shares @ typical * rng.lognormal(0, spread, count)

    strength = rng.lognormal(0, 0.08, count)
    ions = np.array([measured(typical, 0.14) * strength for _, typical in SOLUTES.values()])
    coastal = np.flatnonzero(shares[:, 3] == 1)[: len(INTRUDED)]
    ions[:, coastal] += INTRUDED * (np.array(SEAWATER)[:, None] - ions[:, coastal])
    charges = ions / np.array([weight for weight, _ in SOLUTES.values()])[:, None]
    cations, anions = charges[:4].sum(0), -charges[4:].sum(0)
    ions[:4] *= anions / cations * rng.normal(1, 0.02, count)  # as balanced as a good analysis
    cells: dict[str, list[Any]] = dict(zip(SOLUTES, ions.round(1).tolist(), strict=True))
    cells["NO3"] = ["ND" if value < 0.5 else value for value in cells["NO3"]]
    traces = {
        "Fe": ["<0.01" if v < 0.01 else round(v, 2) for v in measured(TRACES["Fe"], 0.25).tolist()],
        "F": measured(TRACES["F"], 0.2).round(2).tolist(),
    }
    for column in (cells["K"], cells["K"], cells["SO4"], traces["F"], traces["F"]):
        column[rng.integers(count)] = None

    east, north = (shares @ PLACES + rng.normal(0, 1.4, (count, 2))).T * 1000
    days = [datetime.date(2024, 5, 6) + datetime.timedelta(row // 6) for row in range(count)]
    uses = [str(rng.choice(LAND_USES, p=np.divide(LAND_SHARES[kind], 10))) for kind in main]
    sources = np.where(
        rng.random(count) < np.take((0.3, 0.4, 1, 0.7), main), "Borehole", "Dug well"
    )
    columns = [
        SheetColumn("Sample", [f"GW-{row + 1:03}" for row in range(count)]),
        SheetColumn("Date", days, "yyyy-mm-dd"),
        SheetColumn("Easting", (east + 402_000).round().astype(int).tolist(), "0", "m"),
        SheetColumn("Northing", (north + 3_510_000).round().astype(int).tolist(), "0", "m"),
        SheetColumn("Land use", uses),
        SheetColumn("Source", sources.tolist()),
        SheetColumn("pH", measured((7.3, 7.0, 8.3, 7.6), 0.018).round(2).tolist(), "0.00"),
        SheetColumn(
            "EC", (97 * anions * rng.normal(1, 0.02, count)).round().tolist(), "0", "µS/cm"
        ),
        *(SheetColumn(name, values, "0.0", "mg/L") for name, values in cells.items()),
        *(SheetColumn(name, values, "0.00", "mg/L") for name, values in traces.items()),
    ]
    about = [
        GENERATED,
        "The wells draw on four invented water types: upland recharge (Ca-HCO3), farmland water "
        "rich in nitrate and sulfate, softened deep water (Na-HCO3), and brackish coastal water "
        "(Na-Cl). About one well in six is a mixture of two.",
        "Seawater has reached two coastal wells, so their extreme values are true: "
        + " and ".join(
            f"{part:.0%} of GW-{row + 1:03}" for row, part in zip(coastal, INTRUDED, strict=True)
        )
        + " is seawater.",
    ]
    above = ["Groundwater survey: laboratory results", GENERATED]
    below = ["ND: not detected. <0.01: below the detection limit. Blank: not analyzed."]
    write("groundwater", "Results", about, columns, above, below)


def monitoring() -> None:
    """The waters of `groundwater`, in wells that are sampled twice a year."""
    rng = np.random.default_rng(3)
    home, rounds = np.repeat(np.arange(4), 6), 6
    shares = np.repeat(np.eye(4)[home][:, None], rounds, 1)  # wells × rounds × water types
    changes = {2: (1, (0, 0, 0.2, 0.8, 0.9, 1)), 8: (0, (0, 0.9, 0, 0.9, 0, 0.9))}
    changes |= {13: (3, (0, 0.1, 0.3, 0.8, 0.9, 1)), 16: (3, (0, 0, 0, 0.1, 0.8, 0.9))}
    for well, (toward, course) in changes.items():
        shares[well] += np.outer(course, np.eye(4)[toward] - np.eye(4)[home[well]])
    spots = np.array([(east, north) for east in (-1.6, 0, 1.6) for north in (-1, 1)] * 4)
    places = 1000 * (np.take(PLACES, home, 0) + spots + rng.normal(0, 0.25, spots.shape))
    wells, visits = np.nonzero(rng.random((len(home), rounds)) > 0.04)
    typical = np.array([values for _, values in SOLUTES.values()])
    own = rng.lognormal(0, 0.12, (len(home), len(SOLUTES)))[wells]
    ions = (shares[wells, visits] @ typical.T * own * rng.lognormal(0, 0.06, own.shape)).T
    charges = ions / np.array([weight for weight, _ in SOLUTES.values()])[:, None]
    ions[:4] *= -charges[4:].sum(0) / charges[:4].sum(0) * rng.normal(1, 0.035, len(wells))
    days = [datetime.date(2022 + visit // 2, 4 + 6 * (visit % 2), 15) for visit in visits.tolist()]
    east, north = (places[wells] + (402_000, 3_510_000)).round().astype(int).T.tolist()
    columns = [
        SheetColumn("Well", [f"W{well + 1:02}" for well in wells]),
        SheetColumn("Date", days, "yyyy-mm-dd"),
        SheetColumn("Easting", east, "0", "m"),
        SheetColumn("Northing", north, "0", "m"),
        *(
            SheetColumn(n, v.round(1).tolist(), "0.0", "mg/L")
            for n, v in zip(SOLUTES, ions, strict=True)
        ),
    ]
    about = [
        GENERATED,
        "24 invented wells in four water types, sampled each April and October. Seawater reaches "
        "W14 and W17, farm runoff reaches W03, and W09 changes with the season.",
    ]
    write("monitoring", "Results", about, columns, ["Monitoring wells: major ions", GENERATED])
