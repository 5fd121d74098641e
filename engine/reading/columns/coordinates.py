"""Which columns are map coordinates."""

from ...table.vocabulary import known
from .facts import ColumnFacts, TableFacts

_DEGREES = {"lat": "y", "lon": "x", "long": "x", "lng": "x"}


def find_axes(table: TableFacts) -> dict[ColumnFacts, str]:
    """“x” or “y” for each. Short names such as X, Y or Long count only in pairs."""
    axes: dict[ColumnFacts, str] = {}
    pairs: dict[str, dict[str, ColumnFacts]] = {}
    for facts in table.numeric:
        rest = [word for word in facts.words if word not in known.map_words]
        short = "".join(rest)
        if known.east.among(facts.words):
            axes[facts] = "x"
        elif known.north.among(facts.words):
            axes[facts] = "y"
        elif axis := _short_axis(short) or _short_axis(facts.name):
            pairs.setdefault("letters" if len(short) == 1 else "words", {}).setdefault(axis, facts)
        elif degrees := _DEGREES.keys() & rest:  # "start_lat" goes with "start_lon"
            family = " ".join(word for word in rest if word not in degrees)
            pairs.setdefault(family, {}).setdefault(_DEGREES[degrees.pop()], facts)
    for family, pair in pairs.items():
        if len(pair) == 2 or (family == "words" and len({*axes.values(), *pair}) == 2):
            axes |= {facts: axis for axis, facts in pair.items()}
    return axes


def _short_axis(name: str) -> str:
    return "x" if name in known.short_east else "y" if name in known.short_north else ""
