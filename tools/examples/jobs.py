"""The generated examples for zones, curves, customer segments and ranking."""

import numpy as np

from .workbook import GENERATED, SheetColumn, write


def field_survey() -> None:
    """A field with one corner cut off: a sandy ridge and a drowned hollow, in loam beside clay."""
    rng = np.random.default_rng(5)
    x, y = np.mgrid[6:780:12, 6:540:12].reshape(2, -1) + rng.normal(0, 2, (2, 65 * 45))
    x, y = x[x + y < 1130], y[x + y < 1130]
    soil = np.where(x + 60 * np.sin(y / 90) > 470, 1, 0)
    soil[np.abs(y - 390 + 0.25 * x + 25 * np.sin(x / 70)) < 75 - x / 9] = 2
    soil[np.hypot((x - 600) / 1.3, y - 130) < 95] = 3
    measures = {  # decimals, noise, and the level in loam, clay, sand and the hollow
        ("ECa", "mS/m"): (1, 5.5, (27, 41, 14, 48)),
        ("Elevation", "m"): (2, 0.45, (52.4, 52.1, 53.4, 50.9)),
        ("NDVI", ""): (3, 0.05, (0.76, 0.72, 0.61, 0.58)),
        ("Yield", "t/ha"): (2, 0.8, (9.1, 8.2, 6.4, 0)),
    }
    columns = [
        SheetColumn("Longitude", (115.52 + x / 89_000).round(6).tolist(), "0.000000"),
        SheetColumn("Latitude", (36.88 + y / 110_980).round(6).tolist(), "0.000000"),
    ]
    values = {
        name: np.take(levels, soil) + rng.normal(0, noise, len(x))
        for (name, _), (_, noise, levels) in measures.items()
    }
    # Where the harvester stopped, it logged nothing twice, and then all the grain at once.
    stops = rng.choice(np.flatnonzero(soil[:-2] != 3), 12, replace=False)
    values["Yield"][soil == 3] = values["Yield"][stops] = values["Yield"][stops + 1] = 0
    values["Yield"][stops + 2] *= rng.lognormal(2, 0.7, len(stops))
    values["ECa"][np.hypot(x - 150, y - 100) < 12] *= 12
    values["NDVI"][np.hypot(x - 330, y - 460) < 25] = np.nan
    for (name, unit), (decimals, *_) in measures.items():
        cells = [None if np.isnan(v) else v for v in values[name].round(decimals).tolist()]
        columns.append(SheetColumn(name, cells, "0." + "0" * decimals, unit))
    about = [
        GENERATED,
        "An invented wheat field, measured about every 12 m. It has four soils: loam, clay, a "
        "sandy ridge and a hollow where the crop drowned. ECa is the soil's apparent electrical "
        "conductivity.",
        "As in real surveys, the yield has zeros and spikes where the harvester stopped, a steel "
        "well disturbs the ECa, and a cloud hid some of the NDVI.",
    ]
    write("field", "Survey", about, columns, ["Survey of a wheat field", GENERATED])


HOURS = (0, 1, 2, 4, 6, 9, 12, 18, 24)
COURSES = (
    (0, 9, 10, 5, 2, 1, 0, 0, 0),
    (0, 0, 1, 4, 9, 10, 6, 2, 1),
    (0, 0, 0, 0, 1, 2, 5, 9, 10),
    (10, 6, 3, 1, 0, 0, 0, 0, 0),
    (10, 10, 10, 9, 8, 6, 4, 1, 0),
    (10, 9, 5, 1, 0, 1, 4, 9, 10),
)


def time_course() -> None:
    """With the troubles of a real screen: genes that never respond, stray spots and gaps."""
    rng = np.random.default_rng(2)
    kinds = rng.permutation(np.repeat(np.arange(7), (130, 110, 100, 90, 90, 80, 400)))
    count = len(kinds)
    shares = np.array([rng.dirichlet(0.05 + 4 * np.eye(6)[kind % 6]) for kind in kinds])
    levels = rng.uniform(3, 12, (count, 1))
    heights = rng.lognormal(np.log(0.22), 0.4, (count, 1)) * (kinds < 6)[:, None]
    true = levels + heights * (shares @ COURSES)
    columns = [SheetColumn("Gene", [f"G{row + 1:04}" for row in range(count)])]
    unreliable = np.isin(np.arange(count), rng.choice(count, 5, replace=False))
    for hour, values in zip(HOURS, true.T, strict=True):
        for replicate in (1, 2):
            measured = (values + 0.2 * rng.standard_t(5, count)).round(2)
            lost = rng.random(count) < np.where(unreliable, 0.85, 0.01)
            cells = np.where(lost, np.array(None), measured).tolist()
            columns.append(SheetColumn(f"{hour}h_{replicate}", cells, "0.00"))
    about = [
        GENERATED,
        "The log2 expression of 1,000 invented genes over a day, measured twice at each time. 600 "
        "follow six courses, each at a level and a height of its own, and 400 do not respond. "
        "A blank is a measurement that failed.",
    ]
    write("time-course", "Expression", about, columns, ["Gene expression over 24 hours", GENERATED])


def customers() -> None:
    rng, count = np.random.default_rng(11), 600
    # Three leanings that vary smoothly: money, loyalty, and hunting for bargains.
    means, loyalty, thrift = rng.normal(size=(3, count))

    def amount(typical: float, leaning: np.ndarray, noise: float) -> np.ndarray:
        return typical * np.exp(leaning + rng.normal(0, noise, count))

    orders = np.ceil(amount(7, 0.75 * loyalty + 0.15 * thrift, 0.15))
    basket = amount(55, 0.55 * means - 0.2 * thrift, 0.15)
    basket[np.argsort(-loyalty)[20:120:20]] *= 30  # these buy for a business
    income = amount(48_000, 0.4 * means, 0.12).round(-2).astype(object)
    income[rng.choice(count, 14, replace=False)] = None
    discount = 100 / (1 + np.exp(1.1 - 1.1 * thrift + 0.4 * means + rng.normal(0, 0.2, count)))
    born = (1978 - 6 * means + 3 * thrift + rng.normal(0, 9, count)).clip(1940, 2005)
    online = rng.random(count) < 1 / (1 + np.exp((1978 - born) / 8))
    columns = [
        SheetColumn("Customer ID", [f"{n:05}" for n in np.cumsum(rng.integers(1, 40, count))], "@"),
        SheetColumn("Gender", rng.choice(["Female", "Male"], count).tolist()),
        SheetColumn("Year of birth", born.round().tolist(), "0"),
        SheetColumn("Region", rng.choice(["North", "East", "South", "West"], count).tolist()),
        SheetColumn("Channel", np.where(online, "Online", "Store").tolist()),
        SheetColumn("Income (USD)", income.tolist(), "#,##0"),
        SheetColumn("Orders per year", orders.tolist(), "0"),
        SheetColumn("Spending (USD)", (orders * basket).round(2).tolist(), "#,##0.00"),
        SheetColumn("Bought on discount (%)", discount.round().tolist(), "0"),
        SheetColumn("Days since last order", np.ceil(amount(30, -0.7 * loyalty, 0.4)).tolist()),
    ]
    about = [
        GENERATED,
        "The customers of an invented shop form no natural groups, but can be divided into useful "
        "segments. Their spending is skewed, some incomes are unknown, and five customers who buy "
        "for a business spend many times as much as the others. Those values are true.",
    ]
    write("customers", "Customers", about, columns, above=["Customers of a shop", GENERATED])


REGIONS = """Aldport Brenmark Calder Dunmere Eastholm Fenwick Garrow Highmoor Ivelet Jarrowdale
Kestrel Larkfield Marlow Northreach Ostrey Pendle Quarrend Redvale Southmere Thornby Ullock Varley
Westerly Yarrow"""
YEARS = range(2019, 2024)
# For each indicator: its unit and decimals, its typical value, how it follows a region's
# development, and how much regions differ in it otherwise.
INDICATORS = {
    "GDP per person": ("USD", 0, 11_000, 0.36, 0.07),
    "Public revenue per person": ("USD", 0, 1100, 0.52, 0.12),
    "Urban population": ("%", 1, 58, 0.13, 0.04),
    "Research spending as a share of GDP": ("%", 2, 1.4, 0.4, 0.2),
    "Hospital beds per 1,000 people": ("", 2, 5.8, 0.07, 0.1),
    "Unemployment rate": ("%", 1, 4.6, -0.15, 0.14),
    "Energy use per 1,000 USD of GDP": ("GJ", 2, 7.5, -0.3, 0.22),
}


def regions() -> None:
    rng, names = np.random.default_rng(5), REGIONS.split()
    start = rng.permutation(np.repeat([2.3, 1.1, -0.1, -1.1], [3, 5, 8, 8]))
    growth = rng.normal(0.08, 0.04, len(names))
    growth[start.argmin()], growth[np.flatnonzero(start == 1.1)[0]] = 0.36, -0.36
    level = (start + rng.normal(0, 0.2, len(names)))[:, None] + np.outer(growth, range(len(YEARS)))
    columns = [
        SheetColumn("Region", [name for _ in YEARS for name in ("National average", *names)]),
        SheetColumn("Year", [year for year in YEARS for _ in range(len(names) + 1)], "0"),
    ]
    for name, (unit, decimals, typical, slope, spread) in INDICATORS.items():
        noise = rng.uniform(-spread, spread, (len(names), 1)) + rng.normal(0, 0.015, level.shape)
        values = (typical * np.exp(slope * level + noise)).round(decimals)
        cells = np.vstack([values.mean(0).round(decimals), values]).T.astype(object)
        if name.startswith("Research"):
            cells[0, [4, 15, 21]] = cells[3, 9] = "…"
        number_format = "0." + "0" * decimals if decimals else "#,##0"
        columns.append(SheetColumn(name, cells.ravel().tolist(), number_format, unit))
    about = [
        GENERATED,
        "The regions of an invented country, over five years. Three lie far ahead, one catches up "
        "and one falls back. Rank them, and mark unemployment and energy use as lower is better.",
    ]
    above = ["Table 3-1. Main indicators by region, 2019 to 2023", GENERATED]
    below = ["Note: … means that no figure was reported."]
    write("regions", "Regions", about, columns, above, below)
